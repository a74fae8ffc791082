# One valid object of each kind and version. Größe and 日本語 keep byte offsets apart from columns.
apiVersion: dryfit/v1
kind: Scenario
spec:
  region: cn-north-1
  subnets:
    - {zone: cn-north-1a, id: subnet-0a, tags: {tier: private}, freeAddresses: 200}
  offerings:
    - {instanceType: "g5.*", price: unpublished}
    - {zone: cn-north-1b, capacityType: spot, available: false}
    - {instanceType: m5.large, capacityType: on-demand, price: 0.0835}
  capacityReservations:
    - {id: cr-1, instanceType: p5.48xlarge, zone: cn-north-1a, count: 2, reservationType: capacity-block}
  placementGroups:
    - {id: pg-1, name: racks, strategy: partition, partitions: 3}
  karpenter:
    version: v0.36.1
    settings: {VM_MEMORY_OVERHEAD_PERCENT: "0.06"}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
  annotations: {note: "für später"}
spec:
  weight: 10
  limits: {cpu: 1000}
  disruption:
    consolidationPolicy: WhenEmptyOrUnderutilized
    consolidateAfter: 1m30s
    budgets: [{nodes: 10%}]
  template:
    metadata:
      labels: {team: shop}
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      expireAfter: Never
      taints: [{key: dedicated, value: shop, effect: NoSchedule}]
      startupTaints: [{key: cni, effect: NoExecute}]
      requirements:
        - key: karpenter.k8s.aws/instance-category
          operator: In
          values: [c, "m"] # no t
          minValues: 2
        - {key: karpenter.k8s.aws/instance-cpu, operator: Gte, values: ["4"]}
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec:
  role: node
  securityGroupSelectorTerms: [{name: nodes}]
  amiSelectorTerms: [{alias: bottlerocket@latest}]
  subnetSelectorTerms: [{tags: {tier: private}}, {id: subnet-0b}]
  capacityReservationSelectorTerms: [{id: cr-1}]
  placementGroupSelector: {name: racks}
  instanceStorePolicy: RAID0
  cpuOptions: {nestedVirtualization: enabled}
  networkInterfaces:
    - {networkCardIndex: 1, deviceIndex: 0, interfaceType: efa-only}
    - {networkCardIndex: 0, deviceIndex: 0, interfaceType: interface}
  blockDeviceMappings:
    - {deviceName: /dev/xvdb, rootVolume: true, ebs: {volumeSize: 100Gi, volumeType: gp3}}
  kubelet:
    maxPods: 58
    kubeReserved: {cpu: 200m, pid: "1000"}
    evictionHard: {memory.available: 7.5%, nodefs.available: 1Gi, nodefs.inodesFree: 5%}
  userData: |
    token = "hunter2"
status:
  subnets: [{id: subnet-0b, zone: cn-north-1b, zoneID: cnn1-az2}]
  amis:
    - {id: ami-1, requirements: [{key: kubernetes.io/arch, operator: In, values: [arm64]}]}
  capacityReservations:
    - {id: cr-2, instanceType: m5.large, availabilityZone: cn-north-1b, state: expiring}
  conditions: [{type: Ready, status: "False", message: no security groups}]
---
apiVersion: karpenter.sh/v1beta1
kind: NodePool
metadata: {name: beta}
spec:
  disruption: {consolidationPolicy: WhenUnderutilized, expireAfter: 720h}
  template:
    spec:
      nodeClassRef: {name: beta}
      requirements: []
      kubelet: {podsPerCore: 4}
---
apiVersion: karpenter.k8s.aws/v1beta1
kind: EC2NodeClass
metadata: {name: beta}
spec:
  amiFamily: Ubuntu
  instanceProfile: node
  subnetSelectorTerms: [{id: subnet-0c}]
  securityGroupSelectorTerms: [{id: sg-0c}]
  amiSelectorTerms: [{id: ami-2}]
---
apiVersion: karpenter.sh/v1alpha5
kind: Provisioner
metadata: {name: alpha}
spec:
  limits: {resources: {memory: 1Ti}}
  kubeletConfiguration: {maxPods: 20}
  provider:
    subnetSelector: {aws-ids: "subnet-1, subnet-2"}
---
apiVersion: karpenter.k8s.aws/v1alpha1
kind: AWSNodeTemplate
metadata: {name: template}
spec:
  subnetSelector: {tier: "private,data", cluster: prod}
---
apiVersion: karpenter.sh/v1
kind: NodeClaim
metadata: {name: general-x1}
spec:
  nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
  requirements: [{key: karpenter.sh/nodepool, operator: In, values: [general]}]
status: {providerID: "aws:///cn-north-1a/i-1", nodeName: ip-1, allocatable: {cpu: 1930m}}
---
apiVersion: karpenter.sh/v1alpha1
kind: NodeOverlay
metadata: {name: discount}
spec: {weight: 5, requirements: [], priceAdjustment: "-12.5%", capacity: {example.com/fuse: 4}}
---
apiVersion: autoscaling.x-k8s.io/v1beta1
kind: CapacityBuffer
metadata: {name: spare}
spec: {podTemplateRef: {name: spare}, replicas: 2}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: spare}
template:
  spec: {containers: [{name: pause}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 3
  strategy: {rollingUpdate: {maxSurge: 2}}
  selector: &web
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      schedulerName: default-scheduler
      nodeSelector:
        team: shop
      tolerations: [{key: dedicated, value: shop}, {operator: Exists, effect: NoExecute}]
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          minDomains: 3
          nodeTaintsPolicy: Honor
          labelSelector: *web
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: beta.kubernetes.io/arch, operator: NotIn, values: [arm64]}]
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 7
              preference: {matchExpressions: [{key: fast, operator: Exists}]}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 50
              podAffinityTerm: {topologyKey: topology.kubernetes.io/zone, labelSelector: *web}
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {}}
      containers:
        - name: web
          args: [--password=hunter2]
          env: [{name: PASSWORD, value: hunter2}]
          ports: [{containerPort: 80}, {containerPort: 53, hostPort: 5353, protocol: UDP, hostIP: 0.0.0.0}]
          resources:
            requests: {memory: 512Mi, cpu: 0.5}
            limits: {nvidia.com/gpu: 1}
      initContainers:
        - {name: migrate}
        - {name: proxy, restartPolicy: Always}
      volumes:
        - {name: config, configMap: {name: web}}
        - {name: shared, persistentVolumeClaim: {claimName: shared}}
        - {name: scratch, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: gp3}}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  ordinals: {start: 1}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOncePod]}}]
  template: {spec: {containers: [{name: db}]}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  updateStrategy: {type: OnDelete}
  template: {spec: {hostNetwork: true, containers: [{ports: [{containerPort: 9100}]}]}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: web-1
  ownerReferences: [{kind: Other, name: first}, {kind: Deployment, name: web, controller: true}]
spec: {replicas: 0, template: {spec: {containers: [{name: web}]}}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: old}
spec: {replicas: 2, selector: {app: old}, template: {spec: {containers: [{name: old}]}}}
---
apiVersion: batch/v1
kind: Job
metadata: {generateName: import-}
spec: {parallelism: 5, completions: 10, template: {spec: {containers: [{name: import}]}}}
status: {succeeded: 7}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: "0 3 * * *"
  jobTemplate: {spec: {parallelism: 4, template: {spec: {containers: [{name: report}]}}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 9}
---
apiVersion: v1
kind: Pod
metadata: {name: resized, creationTimestamp: "2026-01-02T03:04:05Z"}
spec:
  containers: [{name: main, resources: {requests: {cpu: 1, memory: 2Gi}}}]
status:
  conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]
  containerStatuses: [{name: main, resources: {requests: {cpu: 2, memory: 1Gi}}}]
---
apiVersion: v1
kind: Node
metadata: {name: ip-1, labels: {topology.kubernetes.io/zone: cn-north-1a}}
spec: {unschedulable: true, providerID: "aws:///cn-north-1a/i-1"}
status:
  allocatable: {cpu: 1930m, pods: "29"}
  conditions: [{type: Ready, status: Unknown}]
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": {"tier": "gold"}}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: defaults}
spec:
  limits:
    - {type: Container, defaultRequest: {cpu: 100m}, default: {cpu: 1}}
    - {type: PersistentVolumeClaim, max: {storage: 1Ti}}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: kata}
handler: kata
overhead: {podFixed: {memory: 120Mi}}
scheduling: {nodeSelector: {runtime: kata}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: low}
value: -10
globalDefault: true
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: shared, annotations: {pv.kubernetes.io/bind-completed: "yes"}}
spec: {storageClassName: "", volumeName: pv-1}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: pv-1}
spec:
  awsElasticBlockStore: {volumeID: vol-1}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [cn-north-1a]}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: gp3, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: kubernetes.io/aws-ebs
volumeBindingMode: WaitForFirstConsumer
allowedTopologies:
  - matchLabelExpressions: [{key: topology.ebs.csi.aws.com/zone, values: [cn-north-1b]}]
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: ip-1}
spec:
  drivers: [{name: ebs.csi.aws.com, allocatable: {count: 25}}, {name: efs.csi.aws.com}]
---
apiVersion: eks.amazonaws.com/v1
kind: NodeClass
metadata: {name: automatic}
spec: {ephemeralStorage: {size: 160Gi}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}
