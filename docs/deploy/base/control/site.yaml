apiVersion: apps/v1
kind: Deployment
metadata:
  name: dlmp-site
  labels: {app.kubernetes.io/component: site}
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: site}
  template:
    metadata:
      labels: {app.kubernetes.io/component: site}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: dlmp
          args: [site]
          env:
            - name: DLMP_WEB_PUBLIC_URL
              valueFrom:
                configMapKeyRef: {name: dlmp-origins, key: site}
          ports:
            - {name: http, containerPort: 8080}
          # The site's /healthz asks PostgreSQL, whose outage no restart would mend.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /metrics, port: metrics}
            timeoutSeconds: 3
          lifecycle:
            preStop: # so that the ingress stops sending before the listener closes
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: data, mountPath: /srv/dlmp/data}
            - {name: resources, mountPath: /srv/dlmp/resources}
            - {name: tmp, mountPath: /tmp}
      volumes: # all that must last is in PostgreSQL
        - {name: data, emptyDir: {}}
        - {name: resources, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: dlmp-site
spec:
  selector: {app.kubernetes.io/component: site}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: dlmp-site
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: site}
