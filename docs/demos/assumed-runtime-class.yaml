# The RuntimeClass is not here.
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeSelector:
    kubernetes.io/arch: amd64
    karpenter.sh/capacity-type: on-demand
  runtimeClassName: gvisor
  containers:
    - name: main
