apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements:
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [c5, m5]}
        - {key: karpenter.k8s.aws/instance-cpu, operator: Lt, values: ["9"]}
        - {key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}
