# Kubernetes has no MB.
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: main
      resources:
        requests: {memory: 512MB}
