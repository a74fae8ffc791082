# The plan reads the first branch.
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeSelector:
    karpenter.sh/capacity-type: on-demand
    {{- if .Values.graviton }}
    kubernetes.io/arch: arm64
    {{- else }}
    kubernetes.io/arch: amd64
    {{- end }}
  containers:
    - name: main
