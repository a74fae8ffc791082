# Reserved instances first, then on-demand.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: prepaid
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
        - key: karpenter.sh/capacity-type
          operator: In
          values: [reserved, on-demand]
        - key: karpenter.k8s.aws/instance-family
          operator: In
          values: [m6i]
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
  capacityReservationSelectorTerms:
    - tags:
        purpose: baseline
---
apiVersion: dryfit/v1
kind: Scenario
spec:
  capacityReservations:
    - id: cr-0123456789abcdef0
      instanceType: m6i.2xlarge
      zone: us-west-2a
      count: 2
      tags:
        purpose: baseline
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger
spec:
  replicas: 3
  selector:
    matchLabels:
      app: ledger
  template:
    metadata:
      labels:
        app: ledger
    spec:
      containers:
        - name: main
          image: registry.example/ledger:1.4
          resources:
            requests:
              cpu: "2"
              memory: 6Gi
