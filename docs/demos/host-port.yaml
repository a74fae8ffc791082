# Both want port 80 of the node.
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: main
      ports: [{containerPort: 80, hostPort: 80}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: ingress}
spec:
  selector: {matchLabels: {app: ingress}}
  template:
    metadata: {labels: {app: ingress}}
    spec:
      containers:
        - name: main
          ports: [{containerPort: 80, hostPort: 80}]
