# A terminating pod still counts for anti-affinity, and no longer for a spread.
apiVersion: dryfit/v1
kind: Scenario
spec: {region: us-east-1}
---
apiVersion: v1
kind: Node
metadata:
  name: node-1
  labels: {kubernetes.io/hostname: node-1, topology.kubernetes.io/zone: us-east-1a}
status:
  allocatable: {cpu: "4", memory: 8Gi, pods: "20"}
---
apiVersion: v1
kind: Node
metadata:
  name: node-2
  labels: {kubernetes.io/hostname: node-2, topology.kubernetes.io/zone: us-east-1b}
status:
  allocatable: {cpu: "4", memory: 8Gi, pods: "20"}
---
apiVersion: v1
kind: Pod
metadata: {name: old, labels: {app: web}, deletionTimestamp: "2025-01-01T00:00:00Z"}
spec: {nodeName: node-1, containers: [{name: main, image: app}]}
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
      containers: [{name: main, image: app, resources: {requests: {cpu: 100m}}}]
      nodeSelector: {topology.kubernetes.io/zone: us-east-1a}
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          nodeAffinityPolicy: Ignore
          labelSelector: {matchLabels: {app: web}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  replicas: 1
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      containers: [{name: main, image: app, resources: {requests: {cpu: 100m}}}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}
