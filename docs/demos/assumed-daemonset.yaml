# The pod is here, but not its owner.
apiVersion: v1
kind: Pod
metadata:
  name: logs-k2x8p
  labels: {app: logs}
  ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: logs
      controller: true
spec:
  nodeName: node-1
  containers:
    - name: main
      resources:
        requests: {cpu: 200m}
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
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeSelector:
    kubernetes.io/arch: amd64
    karpenter.sh/capacity-type: on-demand
  containers:
    - name: main
      resources:
        requests: {cpu: "3"}
