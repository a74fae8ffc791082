# The first pod's quote is never closed.
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: main
      resources:
        requests: {cpu: "1}
---
apiVersion: v1
kind: Pod
metadata: {name: api}
spec:
  nodeSelector:
    kubernetes.io/arch: amd64
    karpenter.sh/capacity-type: on-demand
  containers:
    - name: main
