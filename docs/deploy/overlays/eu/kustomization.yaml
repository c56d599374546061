# The control plane, and Europe's match servers.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base, ingress.yaml, probe.yaml]
components: [../shared]
configMapGenerator:
  - name: dlmp-config
    namespace: dlmp-control
    behavior: replace
    files: [server.toml]
  - name: dlmp-routes
    namespace: dlmp
    behavior: replace
    literals:
      - DLMP_MATCH_DIRECT_HOST={dashed_address}.eu.example.net
      - DLMP_MATCH_WEBSOCKET_URL=wss://{dashed_address}.eu.example.net:{port}
patches:
  - path: na-tokens.yaml
