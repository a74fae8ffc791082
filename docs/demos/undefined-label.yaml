# No pool has the label that the pod selects.
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeSelector:
    team: payments
  containers:
    - name: main
---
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
      requirements: []
