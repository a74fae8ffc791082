# The pool has two nodes, and now wants one.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: general}
spec:
  replicas: 1
  template:
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: default
      requirements:
        - key: node.kubernetes.io/instance-type
          operator: In
          values: [m5.large]
        - key: karpenter.sh/capacity-type
          operator: In
          values: [on-demand]
---
apiVersion: v1
kind: Node
metadata:
  name: node-1
  labels:
    karpenter.sh/nodepool: general
    kubernetes.io/os: linux
    topology.kubernetes.io/zone: us-east-1a
status:
  allocatable: {cpu: "2", memory: 7Gi, pods: "29"}
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Node
metadata:
  name: node-2
  labels:
    karpenter.sh/nodepool: general
    kubernetes.io/os: linux
    topology.kubernetes.io/zone: us-east-1a
status:
  allocatable: {cpu: "2", memory: 7Gi, pods: "29"}
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: dryfit/v1
kind: Scenario
spec:
  karpenter:
    settings: {FEATURE_GATES: StaticCapacity=true}
