# Four nodes run one pod each. Two can make way
# for one, but a PodDisruptionBudget and an annotation
# hold the others. See Consolidation, and then change
# maxUnavailable to 1.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: db
spec:
  maxUnavailable: 0
  selector:
    matchLabels: {app: db}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
spec:
  disruption:
    consolidateAfter: 0s
    budgets: [{nodes: 50%}]
  template:
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: default
      requirements:
        - key: node.kubernetes.io/instance-type
          operator: In
          values: [m5.large, m5.xlarge, m5.2xlarge]
        - key: karpenter.sh/capacity-type
          operator: In
          values: [on-demand]
---
apiVersion: v1
kind: Node
metadata:
  name: node-a
  labels:
    karpenter.sh/nodepool: general
    karpenter.sh/capacity-type: on-demand
    node.kubernetes.io/instance-type: m5.2xlarge
    topology.kubernetes.io/zone: us-west-2a
---
apiVersion: v1
kind: Pod
metadata:
  name: web-1
  labels: {app: web}
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: web, controller: true}
spec:
  nodeName: node-a
  containers:
    - name: main
      resources:
        requests: {cpu: 1500m, memory: 2Gi}
---
apiVersion: v1
kind: Node
metadata:
  name: node-b
  labels:
    karpenter.sh/nodepool: general
    karpenter.sh/capacity-type: on-demand
    node.kubernetes.io/instance-type: m5.2xlarge
    topology.kubernetes.io/zone: us-west-2b
---
apiVersion: v1
kind: Pod
metadata:
  name: web-2
  labels: {app: web}
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: web, controller: true}
spec:
  nodeName: node-b
  containers:
    - name: main
      resources:
        requests: {cpu: 1500m, memory: 2Gi}
---
apiVersion: v1
kind: Node
metadata:
  name: node-c
  labels:
    karpenter.sh/nodepool: general
    karpenter.sh/capacity-type: on-demand
    node.kubernetes.io/instance-type: m5.xlarge
    topology.kubernetes.io/zone: us-west-2a
---
apiVersion: v1
kind: Pod
metadata:
  name: db-1
  labels: {app: db}
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: db, controller: true}
spec:
  nodeName: node-c
  containers:
    - name: main
      resources:
        requests: {cpu: 500m, memory: 13Gi}
---
apiVersion: v1
kind: Node
metadata:
  name: node-d
  labels:
    karpenter.sh/nodepool: general
    karpenter.sh/capacity-type: on-demand
    node.kubernetes.io/instance-type: m5.large
    topology.kubernetes.io/zone: us-west-2b
---
apiVersion: v1
kind: Pod
metadata:
  name: report-1
  labels: {app: report}
  annotations:
    karpenter.sh/do-not-disrupt: "true"
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: report, controller: true}
spec:
  nodeName: node-d
  containers:
    - name: main
      resources:
        requests: {cpu: 700m, memory: 1Gi}
