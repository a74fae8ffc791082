# The setting is a fraction, such as 0.05.
apiVersion: dryfit/v1
kind: Scenario
spec:
  karpenter:
    settings: {VM_MEMORY_OVERHEAD_PERCENT: "5%"}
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
