# The namespace allows a container 2 CPUs.
apiVersion: v1
kind: LimitRange
metadata: {name: caps}
spec:
  limits:
    - {type: Container, max: {cpu: "2"}}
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
      containers:
        - name: main
          resources:
            limits: {cpu: "4"}
