# Karpenter cannot launch a node with a given hostname.
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeSelector:
    kubernetes.io/hostname: ip-10-0-1-23.ec2.internal
  containers:
    - name: main
