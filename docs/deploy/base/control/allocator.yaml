apiVersion: apps/v1
kind: Deployment
metadata:
  name: dlmp-allocator
  labels: {app.kubernetes.io/component: allocator}
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: allocator}
  template:
    metadata:
      labels: {app.kubernetes.io/component: allocator}
    spec:
      serviceAccountName: dlmp-allocator
      containers:
        - name: dlmp
          args: [match, allocator]
