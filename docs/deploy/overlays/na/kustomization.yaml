# North America's match servers. Europe's control plane allocates them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base/access, ../../base/fleet, tokens.yaml, probe.yaml]
components: [../shared]
configMapGenerator:
  - name: dlmp-routes
    namespace: dlmp
    behavior: replace
    literals:
      - DLMP_MATCH_DIRECT_HOST={dashed_address}.na.example.net
      - DLMP_MATCH_WEBSOCKET_URL=wss://{dashed_address}.na.example.net:{port}
