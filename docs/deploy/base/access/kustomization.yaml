# What every cluster has: the namespaces, and the accounts with which the control plane uses its fleet.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespaces.yaml, allocator.yaml, maintenance.yaml]
