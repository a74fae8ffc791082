# This release's built-in prices for Beijing lack g5.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: gpu}
spec:
  template:
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: default
      requirements:
        - key: karpenter.k8s.aws/instance-family
          operator: In
          values: [g5]
        - key: karpenter.sh/capacity-type
          operator: In
          values: [on-demand]
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: main
      resources:
        limits: {nvidia.com/gpu: 1}
---
apiVersion: dryfit/v1
kind: Scenario
spec:
  region: cn-north-1
  karpenter: {version: v1.0.0}
