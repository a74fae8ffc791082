# Some accounts have this letter, and the snapshot does not.
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeSelector:
    kubernetes.io/arch: amd64
    karpenter.sh/capacity-type: on-demand
    topology.kubernetes.io/zone: us-west-1c
  containers:
    - name: main
