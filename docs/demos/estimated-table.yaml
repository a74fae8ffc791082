# A pod with a security group of its own takes a pod-eni.
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeSelector:
    kubernetes.io/arch: amd64
    karpenter.sh/capacity-type: on-demand
  containers:
    - name: main
      resources:
        limits: {vpc.amazonaws.com/pod-eni: 1}
