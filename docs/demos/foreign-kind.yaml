# HyperShift has a NodePool too.
apiVersion: hypershift.openshift.io/v1beta1
kind: NodePool
metadata: {name: workers}
spec:
  replicas: 3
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
