# A NodeClaim in flight becomes a Node with the kubelet's legacy labels, as a launched one does,
# so a pod that selects beta.kubernetes.io/arch binds there.
apiVersion: dryfit/v1
kind: Scenario
spec:
  region: me-south-1
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: batch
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
  name: batch
spec:
  template:
    metadata:
      labels:
        team: batch
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: batch
      requirements: []
---
apiVersion: karpenter.sh/v1
kind: NodeClaim
metadata:
  labels:
    kubernetes.io/arch: amd64
  name: claim-of-node-2
spec:
  nodeClassRef:
    group: karpenter.k8s.aws
    kind: EC2NodeClass
    name: batch
  requirements: []
status:
  allocatable:
    cpu: 7920m
    ephemeral-storage: 17Gi
    memory: 14455Mi
    pods: '29'
  providerID: aws:///me-south-1b/i-00000000000000002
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
  nodeSelector:
    beta.kubernetes.io/arch: amd64
