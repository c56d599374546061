# The site and the API share an origin. The controller must pass WebSockets and leave event streams unbuffered.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: dlmp
  namespace: dlmp-control
spec:
  tls:
    - {hosts: [play.example.com], secretName: dlmp-site-tls}
  rules:
    - host: play.example.com
      http:
        paths:
          - path: /api/v1
            pathType: Prefix
            backend:
              service: {name: dlmp-api, port: {name: http}}
          - path: /
            pathType: Prefix
            backend:
              service: {name: dlmp-site, port: {name: http}}
