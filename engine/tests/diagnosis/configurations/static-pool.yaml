# A fixed number of nodes.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: standing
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
        - key: node.kubernetes.io/instance-type
          operator: In
          values: [m6i.xlarge]
  replicas: 3
  limits:
    nodes: 5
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
apiVersion: dryfit/v1
kind: Scenario
spec:
  karpenter:
    settings:
      FEATURE_GATES: StaticCapacity=true
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: licences
spec:
  replicas: 3
  selector:
    matchLabels:
      app: licences
  template:
    metadata:
      labels:
        app: licences
    spec:
      containers:
        - name: main
          image: registry.example/licences:1.4
          resources:
            requests:
              cpu: "1"
              memory: 2Gi
