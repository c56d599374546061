apiVersion: apps/v1
kind: Deployment
metadata:
  name: dlmp-maintenance
  labels: {app.kubernetes.io/component: maintenance}
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: maintenance}
  template:
    metadata:
      labels: {app.kubernetes.io/component: maintenance}
    spec:
      serviceAccountName: dlmp-maintenance
      containers:
        - name: dlmp
          args: [match, maintenance]
