apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/part-of: dlmp}
    spec:
      enableServiceLinks: false # they would be variables such as DLMP_SITE_PORT, which stop the start
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/part-of: dlmp}
          matchLabelKeys: [app.kubernetes.io/component]
      containers:
        - name: dlmp
          image: dlmp
          env:
            - {name: DLMP_WEB_LISTEN, value: ":8080"}
            - {name: DLMP_TLS_MODE, value: "off"}
            - {name: DLMP_METRICS_LISTEN, value: ":9090"}
            - {name: DLMP_LOG_FORMAT, value: json}
            - name: DLMP_MATCHMAKING_API_URL
              valueFrom:
                configMapKeyRef: {name: dlmp-origins, key: api}
            - name: DLMP_SITE_POSTGRES_URL
              valueFrom:
                secretKeyRef: {name: dlmp-stores, key: postgres_url}
          ports:
            - {name: metrics, containerPort: 9090}
          volumeMounts:
            - {name: config, mountPath: /srv/dlmp/server.toml, subPath: server.toml, readOnly: true}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: config
          configMap: {name: dlmp-config}
