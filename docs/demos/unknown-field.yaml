# The field is tolerations, with an s.
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeSelector:
    kubernetes.io/arch: amd64
    karpenter.sh/capacity-type: on-demand
  toleration:
    - {key: dedicated, operator: Exists}
  containers:
    - name: main
