# The type is m5.large, with a dot.
apiVersion: dryfit/v1
kind: Scenario
spec:
  offerings:
    - {instanceType: m5-large, available: false}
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
