# The only pool is set aside for batch work.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: batch}
spec:
  template:
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: default
      taints:
        - {key: dedicated, value: batch, effect: NoSchedule}
      requirements: []
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: main
