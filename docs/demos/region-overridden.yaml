# demo region="eu-west-1"
# The demo itself is set to eu-west-1, as by --region.
apiVersion: dryfit/v1
kind: Scenario
spec:
  region: us-west-2
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeSelector:
    kubernetes.io/arch: amd64
    karpenter.sh/capacity-type: on-demand
  containers:
    - name: main
