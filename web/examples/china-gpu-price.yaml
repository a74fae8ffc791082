# EC2 sells g5 in Beijing, yet Karpenter says that no
# instance type fits. It skips any type that it has no
# price for. Turn on Corrected to plan with an estimate.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: gpu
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
apiVersion: apps/v1
kind: Deployment
metadata:
  name: speech
spec:
  replicas: 2
  selector:
    matchLabels: {app: speech}
  template:
    metadata:
      labels: {app: speech}
    spec:
      containers:
        - name: speech
          image: example/speech:1
          resources:
            requests: {cpu: "3", memory: 12Gi}
            limits: {nvidia.com/gpu: 1}
---
# Karpenter cannot reach the Pricing API here, and this
# release's built-in price list lacks g5.
apiVersion: dryfit/v1
kind: Scenario
spec:
  region: cn-north-1
  karpenter: {version: v1.0.0}
  offerings:
    - {instanceType: "g5.*", price: unpublished}
