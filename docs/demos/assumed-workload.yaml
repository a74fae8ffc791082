# An unknown kind, with a count and a pod template.
apiVersion: example.com/v1
kind: WorkerGroup
metadata: {name: encoders}
spec:
  replicas: 3
  template:
    spec:
      nodeSelector:
        kubernetes.io/arch: amd64
        karpenter.sh/capacity-type: on-demand
      containers:
        - name: main
          resources:
            requests: {cpu: 500m}
