# The pool is valid and Ready. But each of its labels
# becomes a requirement of the NodeClaim, and this
# release's CRD takes only 30. Remove the Scenario to
# see a current release, or turn on Corrected.
apiVersion: dryfit/v1
kind: Scenario
spec:
  karpenter: {version: v0.36.1}
---
apiVersion: karpenter.sh/v1beta1
kind: NodePool
metadata:
  name: ledger
spec:
  template:
    metadata:
      labels:
        example.com/team: ledger
        example.com/owner: finance-platform
        example.com/env: production
        example.com/tier: backend
        example.com/product: invoices
        example.com/domain: payments
        example.com/system: books
        example.com/component: closing
        example.com/region: emea
        example.com/country: de
        example.com/tenant: shared
        example.com/network: private
        example.com/backup: daily
        example.com/logging: verbose
        example.com/tracing: sampled
        example.com/metrics: full
        example.com/patching: weekly
        example.com/oncall: ledger-primary
        example.com/compliance: sox
        example.com/privacy: restricted
        example.com/budget: opex
        example.com/criticality: high
        example.com/lifecycle: stable
        example.com/source: terraform
        example.com/stack: ledger-prod
        example.com/audit: quarterly
        example.com/support: gold
    spec:
      nodeClassRef:
        name: default
      requirements:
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
  name: ledger
spec:
  replicas: 2
  selector:
    matchLabels: {app: ledger}
  template:
    metadata:
      labels: {app: ledger}
    spec:
      containers:
        - name: ledger
          image: example/ledger:1
          resources:
            requests: {cpu: "1", memory: 2Gi}
