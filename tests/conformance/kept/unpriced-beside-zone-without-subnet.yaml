# The only priced offering is in a zone with no subnet, which no step of the funnel shows.
apiVersion: dryfit/v1
kind: Scenario
spec:
  offerings:
  - price: unpublished
    zone: us-east-1a
  region: us-east-1
  subnets:
  - id: subnet-00000000000000001
    tags:
      karpenter.sh/discovery: dryfit
    zone: us-east-1a
    zoneID: use1-az2
  - id: subnet-00000000000000003
    tags:
      karpenter.sh/discovery: dryfit
    zone: us-east-1c
    zoneID: use1-az6
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: general
spec:
  amiSelectorTerms:
  - alias: al2023@latest
  role: node
  securityGroupSelectorTerms:
  - tags:
      karpenter.sh/discovery: dryfit
  subnetSelectorTerms:
  - tags:
      karpenter.sh/discovery: dryfit
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
spec:
  template:
    metadata:
      labels:
        team: general
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: general
      requirements:
      - key: karpenter.sh/capacity-type
        operator: In
        values:
        - spot
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: web
  namespace: default
spec:
  selector:
    matchLabels:
      app: web
      owner: web
  template:
    metadata:
      labels:
        app: web
        owner: web
    spec:
      containers:
      - image: example.com/app:1
        name: main
