# Kubernetes fills these in. Each is then copied to the control plane's cluster.
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: dlmp-allocator-token
  namespace: dlmp-control
  annotations: {kubernetes.io/service-account.name: dlmp-allocator}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: dlmp-maintenance-token
  namespace: dlmp-control
  annotations: {kubernetes.io/service-account.name: dlmp-maintenance}
