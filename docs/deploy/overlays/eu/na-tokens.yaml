# Each of the two roles gets its own token for North America's cluster, at the path that server.toml names.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dlmp-allocator
  namespace: dlmp-control
spec:
  template:
    spec:
      containers:
        - name: dlmp
          volumeMounts:
            - {name: na, mountPath: /etc/dlmp-na, readOnly: true}
      volumes:
        - name: na
          secret: {secretName: dlmp-na-allocator}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: dlmp-maintenance
  namespace: dlmp-control
spec:
  template:
    spec:
      containers:
        - name: dlmp
          volumeMounts:
            - {name: na, mountPath: /etc/dlmp-na, readOnly: true}
      volumes:
        - name: na
          secret: {secretName: dlmp-na-maintenance}
