# The log shows a taint that this pool does not have.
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
{
  "level": "ERROR",
  "logger": "controller",
  "message": "could not schedule pod",
  "Pod": {"name": "web", "namespace": "default"},
  "error": "incompatible with nodepool \"general\", did not tolerate dedicated=batch:NoSchedule"
}
