# A Provisioner for GPUs, whose empty nodes go after a minute.
apiVersion: karpenter.sh/v1alpha5
kind: Provisioner
metadata:
  name: accelerated
spec:
  providerRef:
    name: standard
  ttlSecondsAfterEmpty: 60
  kubeletConfiguration:
    maxPods: 20
  taints:
    - key: nvidia.com/gpu
      value: "true"
      effect: NoSchedule
  requirements:
    - key: node.kubernetes.io/instance-type
      operator: In
      values: [g4dn.xlarge, g4dn.2xlarge]
---
apiVersion: karpenter.k8s.aws/v1alpha1
kind: AWSNodeTemplate
metadata:
  name: standard
spec:
  amiFamily: Bottlerocket
  subnetSelector:
    karpenter.sh/discovery: orchard
  securityGroupSelector:
    karpenter.sh/discovery: orchard
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: inference
spec:
  replicas: 1
  selector:
    matchLabels:
      app: inference
  template:
    metadata:
      labels:
        app: inference
    spec:
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
          effect: NoSchedule
      containers:
        - name: main
          image: registry.example/inference:1.4
          resources:
            requests:
              cpu: "2"
              memory: 8Gi
            limits:
              nvidia.com/gpu: 1
