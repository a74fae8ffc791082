# Thirty labels, and a release whose CRD takes 30
# requirements in all.
apiVersion: karpenter.sh/v1beta1
kind: NodePool
metadata: {name: general}
spec:
  template:
    metadata:
      labels: {
        k01: a, k02: a, k03: a, k04: a, k05: a, k06: a,
        k07: a, k08: a, k09: a, k10: a, k11: a, k12: a,
        k13: a, k14: a, k15: a, k16: a, k17: a, k18: a,
        k19: a, k20: a, k21: a, k22: a, k23: a, k24: a,
        k25: a, k26: a, k27: a, k28: a, k29: a, k30: a}
    spec:
      nodeClassRef:
        name: default
      requirements: []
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
  karpenter: {version: v0.36.1}
