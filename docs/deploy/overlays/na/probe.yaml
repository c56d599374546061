# Clients time a request to this to choose their region. Agones installs the service.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: dlmp-probe
  namespace: agones-system
spec:
  tls:
    - {hosts: [ping-na.example.com], secretName: dlmp-probe-tls}
  rules:
    - host: ping-na.example.com
      http:
        paths:
          - path: /
            pathType: Exact
            backend:
              service: {name: agones-ping-http-service, port: {name: http}}
