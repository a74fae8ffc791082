# The running pod has a proxy that the template lacks.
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
---
apiVersion: v1
kind: Pod
metadata:
  name: web-7d4b9c-k2x8p
  labels: {app: web, pod-template-hash: 7d4b9c}
  ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-7d4b9c
      controller: true
spec:
  nodeName: node-1
  containers:
    - name: main
    - name: proxy
      resources:
        requests: {cpu: 100m}
---
apiVersion: v1
kind: Node
metadata:
  name: node-1
  labels:
    kubernetes.io/os: linux
    topology.kubernetes.io/zone: us-east-1a
status:
  allocatable: {cpu: "2", memory: 7Gi, pods: "29"}
  conditions: [{type: Ready, status: "True"}]
