# Twenty pods, and ten free addresses.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 20
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      nodeSelector:
        kubernetes.io/arch: amd64
        karpenter.sh/capacity-type: on-demand
      containers:
        - name: main
---
apiVersion: dryfit/v1
kind: Scenario
spec:
  subnets:
    - {zone: us-east-1a, freeAddresses: 10}
