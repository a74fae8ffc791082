# Spot has no published price in this Local Zone.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: edge}
spec:
  template:
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: default
      requirements:
        - key: topology.kubernetes.io/zone
          operator: In
          values: [eu-north-1-cph-1a]
        - key: karpenter.sh/capacity-type
          operator: In
          values: [spot]
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: main
