# These game servers should run on spot in Copenhagen.
# AWS publishes no spot price for that Local Zone, so
# Karpenter sees nothing to launch. Allow on-demand, or
# turn on Corrected.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: copenhagen
spec:
  template:
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: default
      requirements:
        - key: topology.kubernetes.io/zone
          operator: In
          values: [eu-north-1-cph-1a]
        - key: karpenter.sh/capacity-type
          operator: In
          values: [spot]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: arena
spec:
  replicas: 2
  selector:
    matchLabels: {app: arena}
  template:
    metadata:
      labels: {app: arena}
    spec:
      containers:
        - name: arena
          image: example/arena:1
          resources:
            requests: {cpu: "1", memory: 2Gi}
