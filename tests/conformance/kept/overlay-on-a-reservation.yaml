# A reservation adds nothing to the bill, whatever price an overlay gives it.
apiVersion: dryfit/v1
kind: Scenario
spec:
  capacityReservations:
  - count: 1
    id: cr-00000000000000001
    instanceType: m6g.2xlarge
    zone: us-east-1c
  karpenter:
    settings:
      FEATURE_GATES: NodeOverlay=true
  region: us-east-1
---
apiVersion: karpenter.sh/v1alpha1
kind: NodeOverlay
metadata:
  name: overlay-1
spec:
  priceAdjustment: '+0.5'
  requirements: []
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: services
spec:
  amiSelectorTerms:
  - alias: al2023@latest
  capacityReservationSelectorTerms:
  - id: cr-00000000000000001
  role: node
  securityGroupSelectorTerms:
  - tags:
      karpenter.sh/discovery: dryfit
  subnetSelectorTerms:
  - tags:
      karpenter.sh/discovery: dryfit
---
apiVersion: v1
kind: Pod
metadata:
  name: api-0
  namespace: default
spec:
  containers:
  - image: example.com/app:1
    name: main
