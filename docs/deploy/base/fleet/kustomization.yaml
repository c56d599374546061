# One region's match servers. The Secret dlmp-match-tls has their certificate.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: dlmp
resources: [fleet.yaml, autoscaler.yaml]
configMapGenerator:
  - name: dlmp-origins
    literals: [site=https://dlmp.invalid, api=https://dlmp.invalid]
  - name: dlmp-routes
    literals:
      - DLMP_MATCH_DIRECT_HOST={dashed_address}.match.invalid
      - DLMP_MATCH_WEBSOCKET_URL=wss://{dashed_address}.match.invalid:{port}
configurations: [references.yaml]
