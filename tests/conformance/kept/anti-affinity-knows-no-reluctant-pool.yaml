# An anti-affinity gets no domains from a pool with a PreferNoSchedule taint, even once the pod is relaxed.
apiVersion: dryfit/v1
kind: Scenario
spec:
  region: me-south-1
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
      requirements: []
      taints:
      - effect: PreferNoSchedule
        key: reluctant
---
apiVersion: apps/v1
kind: StatefulSet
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
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - labelSelector:
              matchExpressions:
              - key: app
                operator: In
                values:
                - web
            topologyKey: topology.kubernetes.io/zone
      containers:
      - image: example.com/app:1
        name: main
