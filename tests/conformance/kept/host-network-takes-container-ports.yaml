# On the host's network, the API server makes each container port a host port.
apiVersion: dryfit/v1
kind: Scenario
spec: {region: us-east-1}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      hostNetwork: true
      containers: [{name: main, image: app, ports: [{containerPort: 80}]}]
