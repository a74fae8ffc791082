# The pod wants a zone in which the VPC has no subnet.
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeSelector:
    topology.kubernetes.io/zone: us-east-1c
  containers:
    - name: main
---
apiVersion: dryfit/v1
kind: Scenario
spec:
  subnets:
    - {zone: us-east-1a}
    - {zone: us-east-1b}
