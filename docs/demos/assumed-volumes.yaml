# The claim is not here.
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeSelector:
    kubernetes.io/arch: amd64
    karpenter.sh/capacity-type: on-demand
  volumes:
    - name: data
      persistentVolumeClaim: {claimName: data}
  containers:
    - name: main
