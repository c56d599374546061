# The site and the API believe X-Forwarded-For from web.trusted_proxies, which is a range of Pods. So only the ingress may reach them.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: dlmp-control
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/part-of: dlmp}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {dlmp/ingress: "true"}
      ports: [{port: http}]
    - from:
        - namespaceSelector:
            matchLabels: {dlmp/monitoring: "true"}
      ports: [{port: metrics}]
