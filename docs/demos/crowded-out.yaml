# The limit allows one node. In every pass the larger pod's
# claim takes it, and then fails for lack of an AMI.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: general}
spec:
  limits: {cpu: 2}
  template:
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: default
      requirements:
        - key: node.kubernetes.io/instance-type
          operator: In
          values: [m5.large, m6g.large]
        - key: karpenter.sh/capacity-type
          operator: In
          values: [on-demand]
---
apiVersion: v1
kind: Pod
metadata: {name: large}
spec:
  nodeSelector:
    kubernetes.io/arch: amd64
  containers:
    - name: main
      resources:
        requests: {cpu: "1"}
---
apiVersion: v1
kind: Pod
metadata: {name: small}
spec:
  nodeSelector:
    kubernetes.io/arch: arm64
  containers:
    - name: main
      resources:
        requests: {cpu: 100m}
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec:
  amiFamily: AL2023
  amiSelectorTerms:
    - id: ami-0123456789abcdef0
  role: nodes
  subnetSelectorTerms:
    - tags: {cluster: demo}
  securityGroupSelectorTerms:
    - tags: {cluster: demo}
status:
  amis:
    - id: ami-0123456789abcdef0
      requirements:
        - key: kubernetes.io/arch
          operator: In
          values: [arm64]
