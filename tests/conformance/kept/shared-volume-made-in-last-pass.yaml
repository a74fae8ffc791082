# A volume made in the last pass ties the explanation of a pod that shares it to its zone.
# options: {"passes":1}
apiVersion: dryfit/v1
kind: Scenario
spec:
  region: mx-central-1
---
apiVersion: v1
kind: Namespace
metadata:
  name: api-space
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: shared
provisioner: ebs.csi.aws.com
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: shared
  namespace: api-space
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  storageClassName: shared
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: general
spec:
  amiSelectorTerms:
  - alias: al2023@latest
  role: node
  securityGroupSelectorTerms:
  - tags:
      karpenter.sh/discovery: dryfit
  subnetSelectorTerms:
  - tags:
      karpenter.sh/discovery: dryfit
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
spec:
  template:
    metadata:
      labels:
        team: general
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: general
      requirements: []
---
apiVersion: v1
kind: Pod
metadata:
  name: api-1
  namespace: api-space
spec:
  containers:
  - image: example.com/app:1
    name: main
---
apiVersion: v1
kind: Pod
metadata:
  name: api-3
  namespace: api-space
spec:
  containers:
  - image: example.com/app:1
    name: main
  volumes:
  - name: shared
    persistentVolumeClaim:
      claimName: shared
---
apiVersion: v1
kind: Pod
metadata:
  labels:
    app: api
  name: api-4
  namespace: api-space
spec:
  containers:
  - image: example.com/app:1
    name: main
    resources:
      requests:
        cpu: 252m
  topologySpreadConstraints:
  - maxSkew: 2
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: DoNotSchedule
  volumes:
  - name: shared
    persistentVolumeClaim:
      claimName: shared
---
apiVersion: v1
kind: Pod
metadata:
  labels:
    app: api
  name: api-5
  namespace: api-space
spec:
  containers:
  - image: example.com/app:1
    name: main
    resources:
      requests:
        memory: 502Mi
  topologySpreadConstraints:
  - maxSkew: 2
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: DoNotSchedule
  - labelSelector:
      matchLabels:
        app: api
    maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: ScheduleAnyway
  volumes:
  - name: shared
    persistentVolumeClaim:
      claimName: shared
