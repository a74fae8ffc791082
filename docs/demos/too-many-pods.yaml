# The count has a few zeros too many.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3000000
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: main
