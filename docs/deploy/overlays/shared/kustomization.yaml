# What all clusters must agree on.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
images:
  - {name: dlmp, newName: registry.example.com/dlmp, newTag: "1"}
patches:
  - target: {kind: ConfigMap, name: dlmp-origins}
    patch: |
      - {op: replace, path: /data/site, value: "https://play.example.com"}
      - {op: replace, path: /data/api, value: "https://play.example.com"}
