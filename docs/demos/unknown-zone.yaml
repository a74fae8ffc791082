# There is no such zone.
apiVersion: dryfit/v1
kind: Scenario
spec:
  subnets:
    - {zone: us-east-1a}
    - {zone: us-east-1-xyz-1a}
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
