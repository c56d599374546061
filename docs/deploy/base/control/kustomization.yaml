# The site and the four roles. PostgreSQL and Redis are yours, and the Secret dlmp-stores has their URLs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: dlmp-control
resources: [site.yaml, api.yaml, matcher.yaml, allocator.yaml, maintenance.yaml, network.yaml]
configMapGenerator:
  - name: dlmp-config
    files: [server.toml]
  - name: dlmp-origins
    literals: [site=https://dlmp.invalid, api=https://dlmp.invalid]
patches:
  - path: every-pod.yaml
    target: {kind: Deployment}
  - path: every-role.yaml
    target: {kind: Deployment, labelSelector: app.kubernetes.io/component!=site}
