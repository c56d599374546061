# Tells Kustomize where a Fleet names a ConfigMap, so that a changed one replaces the Ready servers.
nameReference:
  - kind: ConfigMap
    fieldSpecs:
      - {kind: Fleet, path: spec/template/spec/template/spec/containers/env/valueFrom/configMapKeyRef/name}
      - {kind: Fleet, path: spec/template/spec/template/spec/containers/envFrom/configMapRef/name}
