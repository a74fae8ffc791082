# A Provisioner and its AWSNodeTemplate.
apiVersion: karpenter.sh/v1alpha5
kind: Provisioner
metadata:
  name: general
spec:
  providerRef:
    name: standard
  consolidation:
    enabled: true
  limits:
    resources:
      cpu: 200
  labels:
    example.com/tier: services
  requirements:
    - key: karpenter.sh/capacity-type
      operator: In
      values: [spot, on-demand]
    - key: karpenter.k8s.aws/instance-category
      operator: In
      values: [c, m, r]
    - key: karpenter.k8s.aws/instance-generation
      operator: Gt
      values: ["4"]
---
apiVersion: karpenter.k8s.aws/v1alpha1
kind: AWSNodeTemplate
metadata:
  name: standard
spec:
  subnetSelector:
    karpenter.sh/discovery: orchard
  securityGroupSelector:
    karpenter.sh/discovery: orchard
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: storefront
spec:
  replicas: 4
  selector:
    matchLabels:
      app: storefront
  template:
    metadata:
      labels:
        app: storefront
    spec:
      nodeSelector:
        example.com/tier: services
      containers:
        - name: main
          image: registry.example/storefront:1.4
          resources:
            requests:
              cpu: 500m
              memory: 512Mi
