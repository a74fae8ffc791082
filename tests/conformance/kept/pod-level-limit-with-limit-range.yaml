# The API server defaults pod-level requests before a LimitRange fills in the containers'.
apiVersion: dryfit/v1
kind: Scenario
spec: {region: us-east-1}
---
apiVersion: v1
kind: LimitRange
metadata: {name: bounds}
spec:
  limits: [{type: Container, defaultRequest: {memory: 100Mi}}]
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
      resources: {limits: {memory: 1Gi}}
      containers: [{name: main, image: app, resources: {requests: {cpu: 100m}}}]
