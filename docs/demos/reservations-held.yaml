# The first pod's claim holds the one reserved instance. It
# never launches, for lack of an AMI, so it holds it in
# every pass.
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
          values: [reserved]
---
apiVersion: v1
kind: Pod
metadata: {name: first}
spec:
  containers:
    - name: main
      resources:
        requests: {cpu: 1500m}
---
apiVersion: v1
kind: Pod
metadata: {name: second}
spec:
  containers:
    - name: main
      resources:
        requests: {cpu: "1"}
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec:
  amiFamily: AL2023
  capacityReservationSelectorTerms:
    - id: cr-1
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
---
apiVersion: dryfit/v1
kind: Scenario
spec:
  capacityReservations:
    - id: cr-1
      instanceType: m5.large
      zone: us-east-1a
      count: 1
