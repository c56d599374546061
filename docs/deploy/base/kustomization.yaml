# The control plane and one region, in one cluster.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [access, control, fleet]
