apiVersion: v1
kind: Namespace
metadata:
  name: dlmp-control
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# Match servers are kept apart from the control plane's secrets. Their host ports rule out any stricter level.
apiVersion: v1
kind: Namespace
metadata:
  name: dlmp
  labels:
    pod-security.kubernetes.io/enforce: privileged
