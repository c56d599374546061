apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: dlmp
          env:
            - name: DLMP_SITE_URL
              valueFrom:
                configMapKeyRef: {name: dlmp-origins, key: site}
            - name: DLMP_MATCHMAKING_REDIS_URL
              valueFrom:
                secretKeyRef: {name: dlmp-stores, key: redis_url}
          startupProbe: # nothing listens until the migrations are done
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 3
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
