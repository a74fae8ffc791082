# One pool that labels each node for the team that asks.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: shared
spec:
  template:
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: standard
      requirements:
        - key: kubernetes.io/arch
          operator: In
          values: [amd64]
        - key: kubernetes.io/os
          operator: In
          values: [linux]
        - key: karpenter.sh/capacity-type
          operator: In
          values: [on-demand]
        - key: karpenter.k8s.aws/instance-category
          operator: In
          values: [c, m, r]
        - key: karpenter.k8s.aws/instance-generation
          operator: Gt
          values: ["4"]
        - key: example.com/team
          operator: Exists
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: standard
spec:
  role: orchard-nodes
  amiSelectorTerms:
    - alias: al2023@latest
  subnetSelectorTerms:
    - tags:
        karpenter.sh/discovery: orchard
  securityGroupSelectorTerms:
    - tags:
        karpenter.sh/discovery: orchard
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger
spec:
  replicas: 2
  selector:
    matchLabels:
      app: ledger
  template:
    metadata:
      labels:
        app: ledger
    spec:
      nodeSelector:
        example.com/team: finance
      containers:
        - name: main
          image: registry.example/ledger:1.4
          resources:
            requests:
              cpu: 500m
              memory: 512Mi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: campaigns
spec:
  replicas: 2
  selector:
    matchLabels:
      app: campaigns
  template:
    metadata:
      labels:
        app: campaigns
    spec:
      nodeSelector:
        example.com/team: growth
      containers:
        - name: main
          image: registry.example/campaigns:1.4
          resources:
            requests:
              cpu: 500m
              memory: 512Mi
