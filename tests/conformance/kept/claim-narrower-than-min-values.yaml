# The pod narrows the claim to one zone, and the API server refuses a claim with fewer values than minValues.
apiVersion: dryfit/v1
kind: Scenario
spec:
  region: me-south-1
  subnets:
    - {id: subnet-00000000000000001, zone: me-south-1a, tags: {cluster: dryfit}}
    - {id: subnet-00000000000000002, zone: me-south-1b, tags: {cluster: dryfit}}
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: general}
spec:
  role: node
  amiSelectorTerms: [{alias: al2023@latest}]
  subnetSelectorTerms: [{tags: {cluster: dryfit}}]
  securityGroupSelectorTerms: [{tags: {karpenter.sh/discovery: dryfit}}]
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: general}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: general}
      requirements: [{key: topology.kubernetes.io/zone, operator: Exists, minValues: 2}]
---
apiVersion: v1
kind: Pod
metadata: {name: web, namespace: default}
spec:
  containers: [{name: main, image: app}]
  nodeSelector: {topology.kubernetes.io/zone: me-south-1a}
