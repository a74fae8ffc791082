---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodepools.karpenter.sh
spec:
  group: karpenter.sh
  names:
    categories:
    - karpenter
    kind: NodePool
    plural: nodepools
    singular: nodepool
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.template.spec.nodeClassRef.name
      name: NodeClass
      type: string
    - jsonPath: .status.nodes
      name: Nodes
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: A set of nodes that are launched for the pods that need them.
        properties:
          spec:
            description: Which nodes may be launched, and how many.
            properties:
              disruption:
                description: When nodes may be consolidated or replaced, and how many at once.
                nullable: true
                properties:
                  budgets:
                    items:
                      properties:
                        duration:
                          nullable: true
                          type: string
                        nodes:
                          nullable: true
                          type: string
                        reasons:
                          items:
                            type: string
                          type: array
                        schedule:
                          nullable: true
                          type: string
                      type: object
                    type: array
                  consolidateAfter:
                    nullable: true
                    type: string
                  consolidationPolicy:
                    nullable: true
                    type: string
                type: object
              limits:
                additionalProperties:
                  x-kubernetes-int-or-string: true
                description: The most capacity that the pool's nodes may have between them.
                type: object
              replicas:
                description: 'Makes the pool static: it keeps this many nodes, whatever pods there are.'
                format: int64
                minimum: 0.0
                nullable: true
                type: integer
              template:
                description: What each of the pool's NodeClaims starts from.
                properties:
                  metadata:
                    description: Copied to each NodeClaim, and from there to its Node.
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                    type: object
                  spec:
                    properties:
                      expireAfter:
                        description: The age at which a node is removed, or Never. Without it, 720h.
                        nullable: true
                        type: string
                      nodeClassRef:
                        description: The node class that says how instances are launched.
                        properties:
                          group:
                            type: string
                          kind:
                            type: string
                          name:
                            type: string
                        required:
                        - group
                        - kind
                        - name
                        type: object
                      requirements:
                        items:
                          description: Restricts the values of one node label.
                          properties:
                            key:
                              type: string
                            minValues:
                              description: How many distinct values the candidate instance types must have between them.
                              format: int32
                              maximum: 50.0
                              minimum: 1.0
                              nullable: true
                              type: integer
                            operator:
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              - Gt
                              - Lt
                              - Gte
                              - Lte
                              type: string
                            values:
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        maxItems: 100
                        type: array
                      startupTaints:
                        description: Taints that something else removes once the node is set up. Pods need not tolerate them.
                        items:
                          description: Keeps off the pods that do not tolerate it.
                          properties:
                            effect:
                              enum:
                              - NoSchedule
                              - PreferNoSchedule
                              - NoExecute
                              type: string
                            key:
                              type: string
                            timeAdded:
                              nullable: true
                              type: string
                            value:
                              nullable: true
                              type: string
                          required:
                          - effect
                          - key
                          type: object
                        type: array
                      taints:
                        items:
                          description: Keeps off the pods that do not tolerate it.
                          properties:
                            effect:
                              enum:
                              - NoSchedule
                              - PreferNoSchedule
                              - NoExecute
                              type: string
                            key:
                              type: string
                            timeAdded:
                              nullable: true
                              type: string
                            value:
                              nullable: true
                              type: string
                          required:
                          - effect
                          - key
                          type: object
                        type: array
                      terminationGracePeriod:
                        description: The longest that a drain may take, such as 1h. Without it, a drain has no deadline.
                        nullable: true
                        type: string
                    required:
                    - nodeClassRef
                    - requirements
                    type: object
                required:
                - spec
                type: object
              weight:
                description: Heavier pools are tried first.
                format: int32
                maximum: 100.0
                minimum: 1.0
                nullable: true
                type: integer
            required:
            - template
            type: object
          status:
            nullable: true
            properties:
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      default: ''
                      type: string
                    observedGeneration:
                      format: int64
                      nullable: true
                      type: integer
                    reason:
                      default: ''
                      type: string
                    status:
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    type:
                      type: string
                  required:
                  - lastTransitionTime
                  - status
                  - type
                  type: object
                type: array
              nodeClassObservedGeneration:
                format: int64
                nullable: true
                type: integer
              nodes:
                format: int64
                nullable: true
                type: integer
              resources:
                additionalProperties:
                  x-kubernetes-int-or-string: true
                description: The capacity of the pool's nodes, without those that are being removed.
                type: object
            type: object
        required:
        - spec
        title: NodePool
        type: object
    served: true
    storage: true
    subresources:
      scale:
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.nodes
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodeclaims.karpenter.sh
spec:
  group: karpenter.sh
  names:
    categories:
    - karpenter
    kind: NodeClaim
    plural: nodeclaims
    singular: nodeclaim
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.node\.kubernetes\.io/instance-type
      name: Type
      type: string
    - jsonPath: .metadata.labels.karpenter\.sh/capacity-type
      name: Capacity
      type: string
    - jsonPath: .metadata.labels.topology\.kubernetes\.io/zone
      name: Zone
      type: string
    - jsonPath: .status.nodeName
      name: Node
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: One node, from before its instance is launched until that is terminated.
        properties:
          spec:
            description: What the node must be. It cannot be changed.
            properties:
              expireAfter:
                description: The age at which a node is removed, or Never. Without it, 720h.
                nullable: true
                type: string
              nodeClassRef:
                description: The node class that says how instances are launched.
                properties:
                  group:
                    type: string
                  kind:
                    type: string
                  name:
                    type: string
                required:
                - group
                - kind
                - name
                type: object
              requirements:
                items:
                  description: Restricts the values of one node label.
                  properties:
                    key:
                      type: string
                    minValues:
                      description: How many distinct values the candidate instance types must have between them.
                      format: int32
                      maximum: 50.0
                      minimum: 1.0
                      nullable: true
                      type: integer
                    operator:
                      enum:
                      - In
                      - NotIn
                      - Exists
                      - DoesNotExist
                      - Gt
                      - Lt
                      - Gte
                      - Lte
                      type: string
                    values:
                      items:
                        type: string
                      type: array
                  required:
                  - key
                  - operator
                  type: object
                maxItems: 100
                type: array
              resources:
                description: The least that the node must have allocatable.
                nullable: true
                properties:
                  requests:
                    additionalProperties:
                      x-kubernetes-int-or-string: true
                    type: object
                type: object
              startupTaints:
                description: The node is initialized only once these are gone.
                items:
                  description: Keeps off the pods that do not tolerate it.
                  properties:
                    effect:
                      enum:
                      - NoSchedule
                      - PreferNoSchedule
                      - NoExecute
                      type: string
                    key:
                      type: string
                    timeAdded:
                      nullable: true
                      type: string
                    value:
                      nullable: true
                      type: string
                  required:
                  - effect
                  - key
                  type: object
                type: array
              taints:
                items:
                  description: Keeps off the pods that do not tolerate it.
                  properties:
                    effect:
                      enum:
                      - NoSchedule
                      - PreferNoSchedule
                      - NoExecute
                      type: string
                    key:
                      type: string
                    timeAdded:
                      nullable: true
                      type: string
                    value:
                      nullable: true
                      type: string
                  required:
                  - effect
                  - key
                  type: object
                type: array
              terminationGracePeriod:
                description: The longest that a drain may take, such as 1h. Without it, a drain has no deadline.
                nullable: true
                type: string
            required:
            - nodeClassRef
            - requirements
            type: object
            x-kubernetes-validations:
            - message: a NodeClaim's spec cannot be changed
              rule: self == oldSelf
          status:
            nullable: true
            properties:
              allocatable:
                additionalProperties:
                  x-kubernetes-int-or-string: true
                type: object
              capacity:
                additionalProperties:
                  x-kubernetes-int-or-string: true
                description: What the instance's type is expected to have.
                type: object
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      default: ''
                      type: string
                    observedGeneration:
                      format: int64
                      nullable: true
                      type: integer
                    reason:
                      default: ''
                      type: string
                    status:
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    type:
                      type: string
                  required:
                  - lastTransitionTime
                  - status
                  - type
                  type: object
                type: array
              imageID:
                nullable: true
                type: string
              lastPodEventTime:
                nullable: true
                type: string
              nodeName:
                description: Once it is registered.
                nullable: true
                type: string
              providerID:
                description: As in aws:///ZONE/INSTANCE, once it is launched.
                nullable: true
                type: string
            type: object
        required:
        - spec
        title: NodeClaim
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodeoverlays.karpenter.sh
spec:
  group: karpenter.sh
  names:
    categories:
    - karpenter
    kind: NodeOverlay
    plural: nodeoverlays
    singular: nodeoverlay
  scope: Cluster
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Changes the price or the resources of some instance types, for planning.
        properties:
          spec:
            description: It counts only under the NodeOverlay feature gate.
            properties:
              capacity:
                additionalProperties:
                  x-kubernetes-int-or-string: true
                description: Extended resources that the types are taken to have.
                type: object
              price:
                description: An hourly price, in place of the catalog's.
                nullable: true
                type: string
              priceAdjustment:
                description: An amount or a percentage with its sign, such as -10%.
                nullable: true
                type: string
              requirements:
                description: The instance types and offerings that it applies to.
                items:
                  description: Restricts the values of one node label.
                  properties:
                    key:
                      type: string
                    minValues:
                      description: How many distinct values the candidate instance types must have between them.
                      format: int32
                      maximum: 50.0
                      minimum: 1.0
                      nullable: true
                      type: integer
                    operator:
                      enum:
                      - In
                      - NotIn
                      - Exists
                      - DoesNotExist
                      - Gt
                      - Lt
                      - Gte
                      - Lte
                      type: string
                    values:
                      items:
                        type: string
                      type: array
                  required:
                  - key
                  - operator
                  type: object
                maxItems: 100
                type: array
              weight:
                description: Where overlays disagree, the heavier wins.
                format: int32
                nullable: true
                type: integer
            required:
            - requirements
            type: object
        required:
        - spec
        title: NodeOverlay
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ec2nodeclasses.karpenter.k8s.aws
spec:
  group: karpenter.k8s.aws
  names:
    categories:
    - karpenter
    kind: EC2NodeClass
    plural: ec2nodeclasses
    shortNames:
    - ec2nc
    - ec2ncs
    singular: ec2nodeclass
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: How the EC2 instances of a NodePool are set up.
        properties:
          spec:
            description: How the EC2 instances of a NodePool are set up.
            properties:
              amiFamily:
                description: Decides the user data and the default disks. An alias implies it.
                enum:
                - AL2
                - AL2023
                - Bottlerocket
                - Custom
                - Windows2019
                - Windows2022
                - Windows2025
                nullable: true
                type: string
              amiSelectorTerms:
                description: One alias, or terms of which the newest match for each architecture is used.
                items:
                  properties:
                    alias:
                      description: A family and a version, as in al2023@latest.
                      nullable: true
                      type: string
                    id:
                      nullable: true
                      type: string
                    name:
                      description: Without an owner, only your own images and Amazon's match.
                      nullable: true
                      type: string
                    owner:
                      nullable: true
                      type: string
                    ssmParameter:
                      description: An SSM parameter that holds an image's id.
                      nullable: true
                      type: string
                    tags:
                      additionalProperties:
                        type: string
                      description: Without an owner, anyone's images match.
                      type: object
                  type: object
                maxItems: 30
                minItems: 1
                type: array
              associatePublicIPAddress:
                nullable: true
                type: boolean
              blockDeviceMappings:
                description: Replaces the family's default disks.
                items:
                  properties:
                    deviceName:
                      nullable: true
                      type: string
                    ebs:
                      nullable: true
                      properties:
                        deleteOnTermination:
                          nullable: true
                          type: boolean
                        encrypted:
                          nullable: true
                          type: boolean
                        iops:
                          format: int32
                          nullable: true
                          type: integer
                        kmsKeyID:
                          nullable: true
                          type: string
                        snapshotID:
                          nullable: true
                          type: string
                        throughput:
                          format: int32
                          nullable: true
                          type: integer
                        volumeInitializationRate:
                          format: int32
                          maximum: 300.0
                          minimum: 100.0
                          nullable: true
                          type: integer
                        volumeSize:
                          description: In Gi, G, Ti or T. It is rounded up to whole GiB.
                          nullable: true
                          type: string
                        volumeType:
                          enum:
                          - standard
                          - io1
                          - io2
                          - gp2
                          - sc1
                          - st1
                          - gp3
                          nullable: true
                          type: string
                      type: object
                    rootVolume:
                      description: Marks the disk that holds the kubelet's data.
                      nullable: true
                      type: boolean
                  type: object
                maxItems: 50
                type: array
              capacityReservationSelectorTerms:
                description: The reservations that the capacity type `reserved` draws on.
                items:
                  properties:
                    id:
                      nullable: true
                      type: string
                    instanceMatchCriteria:
                      enum:
                      - open
                      - targeted
                      nullable: true
                      type: string
                    ownerID:
                      nullable: true
                      type: string
                    tags:
                      additionalProperties:
                        type: string
                      type: object
                  type: object
                maxItems: 30
                type: array
              connectionTracking:
                description: Seconds for which an interface tracks an idle connection.
                nullable: true
                properties:
                  tcpEstablishedTimeout:
                    format: int32
                    maximum: 432000.0
                    minimum: 60.0
                    nullable: true
                    type: integer
                  udpStreamTimeout:
                    format: int32
                    maximum: 180.0
                    minimum: 60.0
                    nullable: true
                    type: integer
                  udpTimeout:
                    format: int32
                    maximum: 60.0
                    minimum: 30.0
                    nullable: true
                    type: integer
                type: object
              context:
                description: Passed to CreateFleet as its Context.
                nullable: true
                type: string
              cpuOptions:
                nullable: true
                properties:
                  nestedVirtualization:
                    enum:
                    - enabled
                    - disabled
                    nullable: true
                    type: string
                type: object
              detailedMonitoring:
                nullable: true
                type: boolean
              instanceProfile:
                description: An instance profile that already exists.
                nullable: true
                type: string
              instanceStorePolicy:
                description: RAID0 puts the kubelet's and containerd's data on the instance store.
                enum:
                - RAID0
                nullable: true
                type: string
              ipPrefixCount:
                description: Address prefixes to give each interface at launch.
                format: int32
                minimum: 0.0
                nullable: true
                type: integer
              kubelet:
                description: Fields of the kubelet's configuration, under its own names.
                nullable: true
                properties:
                  clusterDNS:
                    items:
                      type: string
                    nullable: true
                    type: array
                  cpuCFSQuota:
                    nullable: true
                    type: boolean
                  evictionHard:
                    additionalProperties:
                      type: string
                    nullable: true
                    type: object
                  evictionMaxPodGracePeriod:
                    format: int32
                    nullable: true
                    type: integer
                  evictionSoft:
                    additionalProperties:
                      type: string
                    nullable: true
                    type: object
                  evictionSoftGracePeriod:
                    additionalProperties:
                      type: string
                    nullable: true
                    type: object
                  imageGCHighThresholdPercent:
                    format: int32
                    maximum: 100.0
                    minimum: 0.0
                    nullable: true
                    type: integer
                  imageGCLowThresholdPercent:
                    format: int32
                    maximum: 100.0
                    minimum: 0.0
                    nullable: true
                    type: integer
                  kubeReserved:
                    additionalProperties:
                      type: string
                    nullable: true
                    type: object
                  maxPods:
                    format: int32
                    minimum: 0.0
                    nullable: true
                    type: integer
                  podsPerCore:
                    format: int32
                    minimum: 0.0
                    nullable: true
                    type: integer
                  systemReserved:
                    additionalProperties:
                      type: string
                    nullable: true
                    type: object
                type: object
              metadataOptions:
                description: The instance metadata service. By default it is on, needs tokens, and answers one hop away.
                nullable: true
                properties:
                  httpEndpoint:
                    enum:
                    - enabled
                    - disabled
                    nullable: true
                    type: string
                  httpProtocolIPv6:
                    enum:
                    - enabled
                    - disabled
                    nullable: true
                    type: string
                  httpPutResponseHopLimit:
                    format: int32
                    maximum: 64.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                  httpTokens:
                    enum:
                    - required
                    - optional
                    nullable: true
                    type: string
                type: object
              networkInterfaces:
                items:
                  properties:
                    deviceIndex:
                      format: int32
                      minimum: 0.0
                      type: integer
                    interfaceType:
                      enum:
                      - interface
                      - efa-only
                      type: string
                    networkCardIndex:
                      format: int32
                      minimum: 0.0
                      type: integer
                  required:
                  - deviceIndex
                  - interfaceType
                  - networkCardIndex
                  type: object
                maxItems: 150
                type: array
              placementGroupSelector:
                description: The placement group to launch into, by name or by id.
                nullable: true
                properties:
                  id:
                    nullable: true
                    type: string
                  name:
                    nullable: true
                    type: string
                type: object
              role:
                description: The nodes' IAM role, for which an instance profile is made. Give this or instanceProfile.
                nullable: true
                type: string
              securityGroupSelectorTerms:
                description: Every group that matches a term is attached.
                items:
                  description: An id, a name, or tags that must all match.
                  properties:
                    id:
                      nullable: true
                      type: string
                    name:
                      nullable: true
                      type: string
                    tags:
                      additionalProperties:
                        type: string
                      type: object
                  type: object
                maxItems: 30
                minItems: 1
                type: array
              subnetSelectorTerms:
                description: A subnet is used if it matches any term.
                items:
                  description: An id, or tags that must all match. A value of `*` matches any.
                  properties:
                    id:
                      nullable: true
                      type: string
                    tags:
                      additionalProperties:
                        type: string
                      type: object
                  type: object
                maxItems: 30
                minItems: 1
                type: array
              tags:
                additionalProperties:
                  type: string
                description: Put on everything that is created in AWS.
                type: object
              userData:
                description: Merged with the generated user data; for Custom, sent as it is.
                nullable: true
                type: string
            required:
            - amiSelectorTerms
            - securityGroupSelectorTerms
            - subnetSelectorTerms
            type: object
          status:
            description: What the selectors matched. Launches read this.
            nullable: true
            properties:
              amis:
                default: []
                items:
                  properties:
                    deprecated:
                      type: boolean
                    id:
                      type: string
                    name:
                      nullable: true
                      type: string
                    requirements:
                      description: The instance types that the image suits.
                      items:
                        properties:
                          key:
                            type: string
                          operator:
                            type: string
                          values:
                            items:
                              type: string
                            type: array
                        required:
                        - key
                        - operator
                        type: object
                      type: array
                  required:
                  - id
                  - requirements
                  type: object
                type: array
              capacityReservations:
                default: []
                items:
                  properties:
                    availabilityZone:
                      type: string
                    endTime:
                      nullable: true
                      type: string
                    id:
                      type: string
                    instanceMatchCriteria:
                      type: string
                    instanceType:
                      type: string
                    interruptible:
                      default: false
                      type: boolean
                    ownerID:
                      type: string
                    reservationType:
                      description: default or capacity-block.
                      type: string
                    state:
                      description: active, or expiring in the last 40 minutes of a capacity block.
                      type: string
                  required:
                  - availabilityZone
                  - id
                  - instanceMatchCriteria
                  - instanceType
                  - ownerID
                  type: object
                type: array
              conditions:
                default: []
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      format: int64
                      type: integer
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              instanceProfile:
                nullable: true
                type: string
              securityGroups:
                default: []
                items:
                  properties:
                    id:
                      type: string
                    name:
                      nullable: true
                      type: string
                  required:
                  - id
                  type: object
                type: array
              subnets:
                default: []
                description: Those with the most free addresses come first.
                items:
                  properties:
                    id:
                      type: string
                    zone:
                      type: string
                    zoneID:
                      nullable: true
                      type: string
                  required:
                  - id
                  - zone
                  type: object
                type: array
            type: object
        required:
        - spec
        title: Ec2NodeClass
        type: object
    served: true
    storage: true
    subresources:
      status: {}
