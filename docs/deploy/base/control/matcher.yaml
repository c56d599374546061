apiVersion: apps/v1
kind: Deployment
metadata:
  name: dlmp-matcher
  labels: {app.kubernetes.io/component: matcher}
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: matcher}
  template:
    metadata:
      labels: {app.kubernetes.io/component: matcher}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: dlmp
          args: [match, matcher]
