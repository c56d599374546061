apiVersion: apps/v1
kind: Deployment
metadata:
  name: dlmp-api
  labels: {app.kubernetes.io/component: api}
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: api}
  template:
    metadata:
      labels: {app.kubernetes.io/component: api}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: dlmp
          args: [match, api]
          ports:
            - {name: http, containerPort: 8080}
          lifecycle:
            preStop: # so that the ingress stops sending before the listener closes
              sleep: {seconds: 5}
---
apiVersion: v1
kind: Service
metadata:
  name: dlmp-api
spec:
  selector: {app.kubernetes.io/component: api}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: dlmp-api
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: api}
