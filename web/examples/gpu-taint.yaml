# The pod has a toleration for the GPU pool, and still
# does not get a node. Compare the two values.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: gpu
spec:
  template:
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: default
      taints:
        - key: dedicated
          value: ml-inference
          effect: NoSchedule
      requirements:
        - key: karpenter.k8s.aws/instance-family
          operator: In
          values: [g5, g6]
        - key: karpenter.sh/capacity-type
          operator: In
          values: [on-demand]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: embedder
spec:
  replicas: 1
  selector:
    matchLabels: {app: embedder}
  template:
    metadata:
      labels: {app: embedder}
    spec:
      tolerations:
        - key: dedicated
          value: inference
          effect: NoSchedule
      containers:
        - name: embedder
          image: example/embedder:1
          resources:
            requests: {cpu: "2", memory: 8Gi}
            limits: {nvidia.com/gpu: 1}
