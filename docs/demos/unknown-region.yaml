# There is no such region.
apiVersion: dryfit/v1
kind: Scenario
spec:
  region: eu-west-9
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
