# With nodeTaintsPolicy Honor, Karpenter leaves out a PreferNoSchedule node that kube-scheduler counts.
apiVersion: dryfit/v1
kind: Scenario
spec:
  region: ap-southeast-4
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
      - key: topology.kubernetes.io/zone
        operator: NotIn
        values:
        - ap-southeast-4a
---
apiVersion: v1
kind: Node
metadata:
  labels:
    topology.kubernetes.io/zone: ap-southeast-4a
  name: node-1
spec:
  providerID: aws:///ap-southeast-4a/i-00000000000000001
  taints:
  - effect: PreferNoSchedule
    key: old
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: default
spec:
  replicas: 3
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
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app: web
        maxSkew: 1
        nodeTaintsPolicy: Honor
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
