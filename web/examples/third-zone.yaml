# The pool uses two zones, and only two of nine pods
# start. The Fargate node at the end makes a third zone
# count toward the spread, though no pod of this
# Deployment can run there.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
spec:
  template:
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: default
      requirements:
        - key: topology.kubernetes.io/zone
          operator: In
          values: [eu-west-1a, eu-west-1b]
        - key: karpenter.k8s.aws/instance-category
          operator: In
          values: [c, m, r]
        - key: karpenter.k8s.aws/instance-generation
          operator: Gt
          values: ["4"]
        - key: kubernetes.io/arch
          operator: In
          values: [amd64]
        - key: karpenter.sh/capacity-type
          operator: In
          values: [on-demand]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 9
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels: {app: api}
      containers:
        - name: api
          image: example/api:1
          resources:
            requests: {cpu: 500m, memory: 1Gi}
---
# It runs Karpenter itself.
apiVersion: v1
kind: Node
metadata:
  name: fargate-karpenter
  labels:
    kubernetes.io/os: linux
    topology.kubernetes.io/zone: eu-west-1c
spec:
  taints:
    - key: eks.amazonaws.com/compute-type
      value: fargate
      effect: NoSchedule
status:
  allocatable: {cpu: "2", memory: 4Gi, pods: "1"}
  conditions:
    - {type: Ready, status: "True"}
