# A pod-level limit is the request only where no container has one.
apiVersion: dryfit/v1
kind: Scenario
spec: {region: us-east-1}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      resources: {limits: {cpu: "1", memory: 1Gi}}
      containers: [{name: main, image: app, resources: {requests: {cpu: 100m}}}]
