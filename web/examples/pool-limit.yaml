# Six pods of 4 CPUs should fit in a limit of 24. But a
# limit counts all of a node's CPUs, with those that the
# kubelet keeps and those left idle.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: batch
spec:
  limits:
    cpu: 24
  template:
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: default
      requirements:
        - key: karpenter.k8s.aws/instance-family
          operator: In
          values: [c6i, m6i]
        - key: karpenter.sh/capacity-type
          operator: In
          values: [on-demand]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: render
spec:
  replicas: 6
  selector:
    matchLabels: {app: render}
  template:
    metadata:
      labels: {app: render}
    spec:
      containers:
        - name: render
          image: example/render:1
          resources:
            requests: {cpu: "4", memory: 4Gi}
