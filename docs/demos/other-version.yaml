# The Scenario names an older release.
apiVersion: dryfit/v1
kind: Scenario
spec:
  karpenter: {version: v1.5.0}
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeSelector:
    kubernetes.io/arch: amd64
    karpenter.sh/capacity-type: on-demand
  containers:
    - name: main
