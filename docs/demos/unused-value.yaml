# dryfit plan --set name=web
# The placeholder is NAME, in capitals.
apiVersion: v1
kind: Pod
metadata:
  name: ${NAME}
spec:
  nodeSelector:
    kubernetes.io/arch: amd64
    karpenter.sh/capacity-type: on-demand
  containers:
    - name: main
