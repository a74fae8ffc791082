# A GPU's name needs its vendor's domain.
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: main
      resources:
        limits: {gpu: 1}
