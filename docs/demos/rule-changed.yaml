# This release counts evictionSoft against a node, and the
# current one does not.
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
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec:
  kubelet:
    evictionSoft: {memory.available: 1Gi}
    evictionSoftGracePeriod: {memory.available: 1m}
  amiSelectorTerms:
    - alias: al2023@latest
  role: nodes
  subnetSelectorTerms:
    - tags: {cluster: demo}
  securityGroupSelectorTerms:
    - tags: {cluster: demo}
---
apiVersion: dryfit/v1
kind: Scenario
spec:
  karpenter: {version: v1.5.0}
