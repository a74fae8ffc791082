# Of the three families, only r5 has the pod's memory in
# this size.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: general}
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
          values: [c5, m5, r5]
          minValues: 2
        - key: karpenter.k8s.aws/instance-size
          operator: In
          values: [large]
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: main
      resources:
        requests: {memory: 10Gi}
