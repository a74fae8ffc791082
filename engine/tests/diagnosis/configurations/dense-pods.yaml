# Many small pods on each node, as with prefix delegation.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: dense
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
        - key: karpenter.k8s.aws/instance-category
          operator: In
          values: [m]
        - key: karpenter.k8s.aws/instance-cpu
          operator: In
          values: ["4", "8"]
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
  kubelet:
    maxPods: 110
    podsPerCore: 20
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: network-agent
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app: network-agent
  template:
    metadata:
      labels:
        app: network-agent
    spec:
      priorityClassName: system-node-critical
      hostNetwork: true
      tolerations:
        - operator: Exists
      containers:
        - name: main
          image: registry.example/network-agent:1.4
          resources:
            requests:
              cpu: 50m
              memory: 64Mi
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: node-metrics
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app: node-metrics
  template:
    metadata:
      labels:
        app: node-metrics
    spec:
      priorityClassName: system-node-critical
      tolerations:
        - operator: Exists
      containers:
        - name: main
          image: registry.example/node-metrics:1.4
          resources:
            requests:
              cpu: 100m
              memory: 200Mi
          ports:
            - containerPort: 9100
              hostPort: 9100
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tenants
spec:
  replicas: 30
  selector:
    matchLabels:
      app: tenants
  template:
    metadata:
      labels:
        app: tenants
    spec:
      containers:
        - name: main
          image: registry.example/tenants:1.4
          resources:
            requests:
              cpu: 50m
              memory: 96Mi
