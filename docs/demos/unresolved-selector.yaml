# Only EC2 knows what this reservation is for.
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
        - key: node.kubernetes.io/instance-type
          operator: In
          values: [m5.large]
        - key: karpenter.sh/capacity-type
          operator: In
          values: [reserved, on-demand]
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: main
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec:
  capacityReservationSelectorTerms:
    - id: cr-0123456789abcdef0
  amiSelectorTerms:
    - alias: al2023@latest
  role: nodes
  subnetSelectorTerms:
    - tags: {cluster: demo}
  securityGroupSelectorTerms:
    - tags: {cluster: demo}
