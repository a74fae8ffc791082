# advise writes only Events and its own Lease, and is safe beside Karpenter.
# provision launches and terminates instances, and waits for as long as Karpenter is alive.
mode: advise

# The EKS cluster's name. provision needs it.
clusterName: ""
# Empty: the AWS_REGION that EKS gives the pod.
region: ""
# The name of the SQS queue with EC2's interruption notices. Only provision reads it.
interruptionQueue: ""

aws:
  # false has advise work from the node classes' status and the built-in catalog.
  enabled: true

playground:
  # Serves the playground on the pod's loopback, for `kubectl port-forward`.
  enabled: false

crds:
  # Creates the CRDs if the cluster has none of Karpenter's. They are never changed or deleted.
  install: true

# The controller's other environment variables, as in `LOG_LEVEL: debug`.
settings: {}

image:
  repository: dryfit-controller
  # Empty: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

serviceAccount:
  # For IRSA, eks.amazonaws.com/role-arn.
  annotations: {}

replicas: 2
resources:
  requests: {cpu: 200m, memory: 384Mi}
  limits: {memory: 1Gi}
# Empty: system-cluster-critical to provision, and none to advise.
priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
tolerations:
  - {key: CriticalAddonsOnly, operator: Exists}
podAnnotations: {}
podLabels: {}
