# Other projects' kinds on EKS Auto Mode.
apiVersion: eks.amazonaws.com/v1
kind: NodeClass
metadata: {name: large}
spec: {role: node, snatPolicy: Random, ephemeralStorage: {size: 200Gi, iops: 3000}}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: auto}
spec:
  template:
    spec:
      nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: large}
      requirements: [{key: eks.amazonaws.com/instance-family, operator: In, values: [m6i]}]
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web}
spec:
  replicas: 4
  workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web, scaleDown: progressively}
  strategy: {canary: {maxSurge: 1, steps: [{setWeight: 20}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec: {containers: [{name: main, resources: {requests: {cpu: 1, ephemeral-storage: 90Gi}}}]}
---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {name: train}
spec:
  replicatedJobs:
    - name: driver
      template: {spec: {template: {spec: {containers: [{name: main}]}}}}
    - name: workers
      replicas: 2
      template:
        spec: {parallelism: 3, template: {spec: {containers: [{name: main, resources: {limits: {cpu: 2}}}]}}}
---
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: main}
spec: {replicas: 2, containers: [{name: proxy, args: [--upstream]}]}
