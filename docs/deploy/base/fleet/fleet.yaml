apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: dlmp-match
spec: # with no replicas, since those are the autoscaler's
  scheduling: Packed
  template:
    spec:
      ports:
        - {name: game, portPolicy: Dynamic, protocol: TCPUDP, containerPort: 8443}
      health: {initialDelaySeconds: 10, periodSeconds: 5, failureThreshold: 3}
      template:
        spec:
          enableServiceLinks: false
          terminationGracePeriodSeconds: 30 # a server that is stopped tries for 20 s to say that its match must not count
          securityContext:
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: dlmp
              image: dlmp
              args: [game, --agones]
              env:
                - {name: DLMP_WEB_LISTEN, value: ":8443"}
                - {name: DLMP_TLS_MODE, value: files}
                - {name: DLMP_TLS_CERT_FILE, value: /etc/dlmp-tls/tls.crt}
                - {name: DLMP_TLS_KEY_FILE, value: /etc/dlmp-tls/tls.key}
                - {name: DLMP_LOG_FORMAT, value: json}
                - name: DLMP_SITE_URL
                  valueFrom:
                    configMapKeyRef: {name: dlmp-origins, key: site}
                - name: DLMP_MATCHMAKING_API_URL
                  valueFrom:
                    configMapKeyRef: {name: dlmp-origins, key: api}
              envFrom:
                - configMapRef: {name: dlmp-routes}
              resources:
                requests: {cpu: 100m, memory: 128Mi}
                limits: {memory: 512Mi}
              securityContext:
                runAsNonRoot: true
                runAsUser: 65532
                runAsGroup: 65532
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: tls, mountPath: /etc/dlmp-tls, readOnly: true}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: tls
              secret: {secretName: dlmp-match-tls}
            - {name: tmp, emptyDir: {}}
