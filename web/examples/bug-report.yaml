### No nodes since we moved to Graviton

(A bug report, pasted whole. dryfit finds the manifests
among the prose, and its fixes edit them in place.)

We switched the pool to m7g and c7g this morning:

```sh
cat <<EOF | kubectl apply -f -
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
        - key: karpenter.k8s.aws/instance-family
          operator: In
          values: [m7g, c7g]
        - key: karpenter.sh/capacity-type
          operator: In
          values: [on-demand]
EOF
```

The other services came back. This one did not, and we
have not touched it in a year:

```yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mailer
spec:
  replicas: 2
  selector:
    matchLabels: {app: mailer}
  template:
    metadata:
      labels: {app: mailer}
    spec:
      nodeSelector:
        kubernetes.io/arch: amd64
      containers:
        - name: mailer
          image: example/mailer:1
          resources:
            requests: {cpu: 250m, memory: 512Mi}
```

Is EC2 out of capacity?
