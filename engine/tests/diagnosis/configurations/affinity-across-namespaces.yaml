# Clients in the zone of a cache from another namespace.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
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
  name: lookaside
  namespace: storage
spec:
  replicas: 1
  selector:
    matchLabels:
      app: lookaside
  template:
    metadata:
      labels:
        app: lookaside
    spec:
      nodeSelector:
        topology.kubernetes.io/zone: us-west-2a
      containers:
        - name: main
          image: registry.example/lookaside:1.4
          resources:
            requests:
              cpu: "1"
              memory: 4Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: profiles
  namespace: shop
spec:
  replicas: 3
  selector:
    matchLabels:
      app: profiles
  template:
    metadata:
      labels:
        app: profiles
    spec:
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: topology.kubernetes.io/zone
              namespaces: [storage]
              labelSelector:
                matchLabels:
                  app: lookaside
      containers:
        - name: main
          image: registry.example/profiles:1.4
          resources:
            requests:
              cpu: 500m
              memory: 512Mi
