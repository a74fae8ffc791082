# Tightly coupled workers in one zone, each with a fabric adapter.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: fabric
spec:
  template:
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: standard
      requirements:
        - key: kubernetes.io/arch
          operator: In
          values: [amd64]
        - key: kubernetes.io/os
          operator: In
          values: [linux]
        - key: karpenter.sh/capacity-type
          operator: In
          values: [on-demand]
        - key: node.kubernetes.io/instance-type
          operator: In
          values: [c5n.9xlarge, c5n.18xlarge]
        - key: topology.kubernetes.io/zone
          operator: In
          values: [us-west-2b]
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: standard
spec:
  role: orchard-nodes
  amiSelectorTerms:
    - alias: al2023@latest
  subnetSelectorTerms:
    - tags:
        karpenter.sh/discovery: orchard
  securityGroupSelectorTerms:
    - tags:
        karpenter.sh/discovery: orchard
---
apiVersion: batch/v1
kind: Job
metadata:
  name: solver
spec:
  parallelism: 2
  completions: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: registry.example/solver:1.4
          resources:
            requests:
              cpu: "30"
              memory: 60Gi
            limits:
              vpc.amazonaws.com/efa: 1
