apiVersion: v1
kind: ServiceAccount
metadata:
  name: dlmp-maintenance
  namespace: dlmp-control
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: dlmp-maintenance
  namespace: dlmp
rules:
  - apiGroups: [agones.dev]
    resources: [gameservers]
    verbs: [list, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: dlmp-maintenance
  namespace: dlmp
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: dlmp-maintenance}
subjects:
  - {kind: ServiceAccount, name: dlmp-maintenance, namespace: dlmp-control}
