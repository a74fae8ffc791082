# An m6i.xlarge has 16 GiB, and the pod asks for under
# 14. The VM, the kubelet and the log agent take their
# share first. Without the DaemonSet it just fits.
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
        - key: node.kubernetes.io/instance-type
          operator: In
          values: [m6i.large, m6i.xlarge]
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
  name: search
spec:
  replicas: 1
  selector:
    matchLabels: {app: search}
  template:
    metadata:
      labels: {app: search}
    spec:
      containers:
        - name: search
          image: example/search:1
          resources:
            requests: {cpu: "2", memory: 14000Mi}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: logs
  namespace: kube-system
spec:
  selector:
    matchLabels: {app: logs}
  template:
    metadata:
      labels: {app: logs}
    spec:
      containers:
        - name: logs
          image: example/logs:1
          resources:
            requests: {cpu: 100m, memory: 512Mi}
