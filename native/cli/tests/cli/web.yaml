apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 3
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: main
          image: registry.example/web:1
          args: [--token=s3cret]
          resources:
            requests: {cpu: 500m, memory: 1Gi}
          env: [{name: PASSWORD, value: s3cret}]
