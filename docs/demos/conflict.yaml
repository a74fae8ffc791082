# The pool is for spot, and the pod wants on-demand.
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
        - key: karpenter.sh/capacity-type
          operator: In
          values: [spot]
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeSelector:
    karpenter.sh/capacity-type: on-demand
  containers:
    - name: main
