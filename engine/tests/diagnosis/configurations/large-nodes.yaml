# Bounds that keep small nodes out.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: roomy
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
          values: [m, r]
        - key: karpenter.k8s.aws/instance-cpu
          operator: Gt
          values: ["7"]
        - key: karpenter.k8s.aws/instance-cpu
          operator: Lt
          values: ["65"]
        - key: karpenter.k8s.aws/instance-memory
          operator: Gt
          values: ["16383"]
        - key: karpenter.k8s.aws/instance-hypervisor
          operator: In
          values: [nitro]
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
  name: indexer
spec:
  replicas: 6
  selector:
    matchLabels:
      app: indexer
  template:
    metadata:
      labels:
        app: indexer
    spec:
      containers:
        - name: main
          image: registry.example/indexer:1.4
          resources:
            requests:
              cpu: "3"
              memory: 10Gi
