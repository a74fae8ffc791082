# An EBS volume of the old, in-tree form.
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeSelector:
    kubernetes.io/arch: amd64
    karpenter.sh/capacity-type: on-demand
  volumes:
    - name: data
      awsElasticBlockStore: {volumeID: vol-0123}
  containers:
    - name: main
