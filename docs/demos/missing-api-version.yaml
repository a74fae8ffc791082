# The first line was lost.
kind: Pod
metadata: {name: web}
spec:
  nodeSelector:
    kubernetes.io/arch: amd64
    karpenter.sh/capacity-type: on-demand
  containers:
    - name: main
