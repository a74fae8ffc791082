# A running pod's anti-affinity gets no domains from a pool whose taints it does not tolerate.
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
      requirements: []
      taints:
      - effect: NoSchedule
        key: dedicated
        value: a
---
apiVersion: v1
kind: Node
metadata:
  labels:
    topology.kubernetes.io/zone: ap-southeast-4c
  name: node-1
spec:
  providerID: aws:///ap-southeast-4c/i-00000000000000001
status:
  allocatable:
    cpu: 7920m
    ephemeral-storage: 17Gi
    memory: 29610Mi
    pods: '29'
---
apiVersion: v1
kind: Pod
metadata:
  name: loner-on-node-1-0
  namespace: default
spec:
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector:
          matchLabels:
            app: web
        topologyKey: topology.kubernetes.io/zone
  containers:
  - image: example.com/app:1
    name: main
---
apiVersion: apps/v1
kind: Deployment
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
      tolerations:
      - effect: NoSchedule
        key: dedicated
        operator: Equal
        value: a
