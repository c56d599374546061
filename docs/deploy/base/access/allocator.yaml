apiVersion: v1
kind: ServiceAccount
metadata:
  name: dlmp-allocator
  namespace: dlmp-control
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: dlmp-allocator
  namespace: dlmp
rules:
  - apiGroups: [allocation.agones.dev]
    resources: [gameserverallocations]
    verbs: [create]
  - apiGroups: [agones.dev]
    resources: [gameservers]
    verbs: [list, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: dlmp-allocator
  namespace: dlmp
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: dlmp-allocator}
subjects:
  - {kind: ServiceAccount, name: dlmp-allocator, namespace: dlmp-control}
