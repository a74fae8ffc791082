# A tainted v1beta1 spot pool on Bottlerocket.
apiVersion: karpenter.sh/v1beta1
kind: NodePool
metadata:
  name: thrifty
spec:
  template:
    metadata:
      labels:
        example.com/lifecycle: short
    spec:
      nodeClassRef:
        apiVersion: karpenter.k8s.aws/v1beta1
        kind: EC2NodeClass
        name: standard
      taints:
        - key: example.com/interruptible
          value: "true"
          effect: NoSchedule
      requirements:
        - key: kubernetes.io/arch
          operator: In
          values: [amd64]
        - key: karpenter.sh/capacity-type
          operator: In
          values: [spot]
        - key: karpenter.k8s.aws/instance-family
          operator: In
          values: [c5, c6i, m5, m6i]
        - key: topology.kubernetes.io/zone
          operator: In
          values: [us-west-2a, us-west-2b, us-west-2c]
  disruption:
    consolidationPolicy: WhenEmpty
    consolidateAfter: 1m
---
apiVersion: karpenter.k8s.aws/v1beta1
kind: EC2NodeClass
metadata:
  name: standard
spec:
  role: orchard-nodes
  subnetSelectorTerms:
    - tags:
        karpenter.sh/discovery: orchard
  securityGroupSelectorTerms:
    - tags:
        karpenter.sh/discovery: orchard
  amiFamily: Bottlerocket
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: thumbnails
spec:
  replicas: 6
  selector:
    matchLabels:
      app: thumbnails
  template:
    metadata:
      labels:
        app: thumbnails
    spec:
      nodeSelector:
        example.com/lifecycle: short
      tolerations:
        - key: example.com/interruptible
          operator: Exists
          effect: NoSchedule
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels:
              app: thumbnails
      containers:
        - name: main
          image: registry.example/thumbnails:1.4
          resources:
            requests:
              cpu: 500m
              memory: 512Mi
