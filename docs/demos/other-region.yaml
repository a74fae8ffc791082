# The pool was copied from a cluster in Oregon.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: general}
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
          values: [eu-west-1a, us-west-2b]
        - key: node.kubernetes.io/instance-type
          operator: In
          values: [m5.large]
        - key: karpenter.sh/capacity-type
          operator: In
          values: [on-demand]
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: main
---
apiVersion: dryfit/v1
kind: Scenario
spec:
  region: eu-west-1
