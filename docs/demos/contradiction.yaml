# Two requirements on one key must both hold.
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
        - key: team
          operator: In
          values: [payments]
        - key: team
          operator: In
          values: [search]
