# Each row gives one field each of its values in turn, and then leaves it out, in each object named.
# The API server supplies the verdicts. Where v1beta1's releases differ, dryfit's reader takes what
# any of them takes, so these are not tried on v0.36: 31 to 100 requirements, and instance-ebs-bandwidth.

# Any object
- of: [pool metadata, beta-pool metadata, class metadata, claim metadata, overlay metadata, provisioner metadata, template metadata]
  at: name
  values: [a.b-1, General, a_b, a-, "a**", 7, {$text: [253, a]}, {$text: [254, a]}]
- of: [pool metadata, class metadata, pool spec.template.metadata, beta-pool spec.template.metadata, provisioner]
  at: annotations
  values: [{a: "true"}, {a: true}, {a: {b: c}}, [a]]
- of: [pool, beta-pool, claim, beta-claim, class, beta-class, overlay, provisioner, template]
  at: ""
  values: [{}, [], text]
- of: [pool, beta-pool, claim, beta-claim, class, beta-class, overlay, provisioner, template, pool spec.template,
    pool spec.template.metadata, pool spec.template.spec, pool spec.template.spec.requirements.0, pool spec.disruption,
    pool spec.disruption.budgets.0, pool spec.template.spec.taints.0, pool metadata, class spec.kubelet,
    class spec.metadataOptions, class spec.subnetSelectorTerms.0, class spec.blockDeviceMappings.0,
    class spec.blockDeviceMappings.0.ebs, claim spec.resources, provisioner spec.limits, provisioner spec.consolidation,
    template spec.metadataOptions]
  at: colour
  values: [red, null]

# Requirements
- of: &nodes-and-overlay [pool spec.template.spec, beta-pool spec.template.spec, claim, beta-claim, overlay, provisioner]
  at: requirements
  values: [[], {}, [null], [tier], {$list: [30, &any {key: "k#", operator: Exists}]}, {$list: [101, *any]}]
- of: [pool spec.template.spec, claim, overlay]
  at: requirements
  values: [{$list: [100, *any]}]
- of: *nodes-and-overlay
  at: requirements.0.key
  values: ["", 5, a b, -a, a-, A_b.c, example.com/a, Example.com/a, example..com/a, a/b/c, /a, a/,
    {$text: [316, example.com/]}, {$text: [317, example.com/]},
    kubernetes.io/hostname, kubernetes.io/arch, kubernetes.io/role, beta.kubernetes.io/arch, topology.kubernetes.io/zone,
    topology.kubernetes.io/zone-id, node-role.kubernetes.io/worker, node.kubernetes.io/lifecycle,
    node-restriction.kubernetes.io/a, k8s.io/a, kops.k8s.io/a, topology.k8s.aws/zone-id, topology.ebs.csi.aws.com/zone,
    karpenter.sh/nodepool, karpenter.sh/capacity-type, karpenter.sh/capacity, karpenter.sh/provisioner-name, karpenter.sh,
    notkarpenter.sh/a, karpenter.sh.example/a, karpenter.k8s.aws/ec2nodeclass, karpenter.k8s.aws/instance-famly,
    karpenter.k8s.aws/instance-pods, a.karpenter.k8s.aws/instance-cpu]
- of: [pool spec.template.spec, beta-pool spec.template.spec, overlay]
  at: requirements.0.key
  values: [node.kubernetes.io/instance-type, node.kubernetes.io/windows-build, kubernetes.io/os, beta.kubernetes.io/os,
    topology.kubernetes.io/region, beta.kubernetes.io/instance-type, failure-domain.beta.kubernetes.io/zone,
    failure-domain.beta.kubernetes.io/region, karpenter.k8s.aws/instance-family, karpenter.k8s.aws/instance-size,
    karpenter.k8s.aws/instance-category, karpenter.k8s.aws/instance-generation, karpenter.k8s.aws/instance-cpu,
    karpenter.k8s.aws/instance-capability-flex, karpenter.k8s.aws/instance-memory, karpenter.k8s.aws/instance-hypervisor,
    karpenter.k8s.aws/instance-cpu-manufacturer, karpenter.k8s.aws/instance-cpu-sustained-clock-speed-mhz,
    karpenter.k8s.aws/instance-encryption-in-transit-supported, karpenter.k8s.aws/instance-local-nvme,
    karpenter.k8s.aws/instance-network-bandwidth, karpenter.k8s.aws/instance-gpu-name, karpenter.k8s.aws/instance-gpu-count,
    karpenter.k8s.aws/instance-gpu-manufacturer, karpenter.k8s.aws/instance-gpu-memory, karpenter.k8s.aws/instance-tenancy,
    karpenter.k8s.aws/instance-accelerator-name, karpenter.k8s.aws/instance-accelerator-manufacturer,
    karpenter.k8s.aws/instance-accelerator-count, karpenter.k8s.aws/capacity-reservation-id,
    karpenter.k8s.aws/capacity-reservation-type, karpenter.k8s.aws/capacity-reservation-interruptible,
    karpenter.k8s.aws/placement-group-id, karpenter.k8s.aws/placement-group-partition]
- {of: [pool spec.template.spec, overlay], at: requirements.0.key, values: [karpenter.k8s.aws/instance-ebs-bandwidth]}
- {of: *nodes-and-overlay, at: requirements.0.operator, values: [NotIn, Exists, DoesNotExist, in, Equal, Gt, 1]}
- {of: *nodes-and-overlay, at: requirements.0.values, values: [[], a, [2], [true], [null], [""], [a b], [{$text: [64, a]}]]}
- {of: *nodes-and-overlay, at: requirements.0.minValues, values: [0, 1, 2, 3, "1"]}
- of: *nodes-and-overlay
  at: requirements.0
  values:
    - {key: a, operator: NotIn}
    - {key: a, operator: NotIn, values: []}
    - {key: a, operator: Exists, minValues: 50}
    - {key: a, operator: Exists, minValues: 51}
    - {key: a, operator: Gt, values: ["0"]}
    - {key: a, operator: Gt, values: ["-1"]}
    - {key: a, operator: Gt, values: ["+1"]}
    - {key: a, operator: Gt}
    - {key: a, operator: Lt, values: ["1.5"]}
    - {key: a, operator: Lt, values: [4Gi]}
    - {key: a, operator: Gte, values: ["4"]}
    - {key: a, operator: Lte, values: ["4"]}
    - {key: a, operator: Lte, values: ["4", "8"]}

# Labels and taints
- of: [pool spec.template.metadata, beta-pool spec.template.metadata, provisioner]
  at: labels
  values: [{$map: [100, a]}, {$map: [101, a]}, {a: ""}, {a: null}, {a: 1}, {a: b c}, {a: -b}, {a: b/c}, {a: B_c.d},
    {a: {$text: [63, a]}}, {a: {$text: [64, a]}}, {a b: c}, {kubernetes.io/hostname: a}, {karpenter.sh/nodepool: a},
    {karpenter.sh/capacity-type: spot}, {karpenter.sh/do-not-disrupt: "true"}, {karpenter.k8s.aws/instance-family: m5},
    {karpenter.k8s.aws/team: a}, {karpenter.k8s.aws/ec2nodeclass: a}, {node-role.kubernetes.io/worker: ""},
    {node.kubernetes.io/role: a}, {k8s.io/a: b}, {kubernetes.io/arch: arm64}, [a]]
- of: &nodes [pool spec.template.spec, beta-pool spec.template.spec, claim, beta-claim, provisioner]
  at: taints.0.key
  values: ["", a=b, example.com/a, karpenter.sh/a, {$text: [400, a]}, 1]
- {of: *nodes, at: taints.0.value, values: ["", a b, example.com/a, "true", true, {$text: [64, a]}]}
- {of: *nodes, at: taints.0.effect, values: [PreferNoSchedule, NoExecute, noschedule, ""]}
- {of: [pool spec.template.spec, beta-claim], at: taints.0.timeAdded, values: ["2026-01-02T03:04:05Z", yesterday]}
- of: *nodes
  at: startupTaints
  values: [[{key: dedicated, effect: NoSchedule}], [{key: a b, effect: NoSchedule}], [{key: a}], {key: a, effect: NoSchedule}]

# The rest of a pool or claim
- of: [pool spec.template.spec.nodeClassRef, claim spec.nodeClassRef, beta-pool spec.template.spec.nodeClassRef,
    beta-claim spec.nodeClassRef, provisioner spec.providerRef]
  at: ""
  values: [default, {}, {name: a}, {name: ""}, {kind: EC2NodeClass, name: a},
    {apiVersion: karpenter.k8s.aws/v1beta1, kind: EC2NodeClass, name: a}, {kind: 1, name: a}]
- {of: &v1-nodes [pool spec.template.spec, claim], at: nodeClassRef.group, values: ["", karpenter.k8s.aws/v1, karpenter.azure.com, eks.amazonaws.com]}
- {of: *v1-nodes, at: nodeClassRef.kind, values: ["", NodeClass]}
- {of: *v1-nodes, at: nodeClassRef.name, values: ["", Other_Name]}
- {of: [pool, beta-pool, provisioner, overlay, static-pool], at: weight, values: [-1, 0, 1, 100, 101, 10000, 10001, "5", 1.5]}
- of: [pool spec.limits, beta-pool spec.limits, static-pool spec.limits, provisioner spec.limits.resources,
    claim spec.resources.requests, overlay spec.capacity]
  at: ""
  values: [{}, {nodes: 3}, {nodes: 3, cpu: 1}, {a/b: 1}, {a/b: "1.5"}, {a/b: 1.5}, {a/b: -1}, {a/b: 1Gi}, {a/b: 1GB}, {a/b: " 1"},
    {a/b: true}, {resources: {cpu: 1}}]
- {of: [overlay], at: capacity, values: [{cpu: 1}, {memory: 1Gi}, {pods: 1}, {ephemeral-storage: 1Gi}, {hugepages-2Mi: 1Gi}]}
- {of: [pool, static-pool, beta-pool], at: replicas, values: [-1, 0, "1"]}
- {of: [pool, beta-pool], at: template, values: [{}, {spec: {nodeClassRef: {name: a}, requirements: []}}]}
- {of: [pool, beta-pool], at: template.spec.resources, values: [{}, {requests: {cpu: 1}}]}
- of: [pool spec.template.spec.expireAfter, pool spec.template.spec.terminationGracePeriod, claim spec.expireAfter,
    claim spec.terminationGracePeriod, pool spec.disruption.consolidateAfter, pool spec.disruption.expireAfter,
    beta-pool spec.disruption.consolidateAfter, beta-pool spec.disruption.expireAfter, beta-pool spec.template.spec.expireAfter]
  at: ""
  values: [0s, 720h, 1h30m15s, 5m1h, Never, never, 30d, 1.5h, 500ms, 1h30, "30", 30, "", -1h, orNever]
- {of: [pool, beta-pool], at: disruption.consolidationPolicy, values: [WhenEmpty, WhenUnderutilized, WhenEmptyOrUnderutilized, Balanced, Never]}
- of: [pool, beta-pool]
  at: disruption
  values: [{}, {consolidateAfter: 1m}, {consolidateAfter: Never}, {consolidationPolicy: WhenUnderutilized},
    {consolidationPolicy: WhenUnderutilized, consolidateAfter: Never}]
- {of: [pool, beta-pool], at: disruption.budgets, values: [[], [{}], {nodes: "1"}, {$list: [50, {nodes: "1"}]}, {$list: [51, {nodes: "1"}]}]}
- {of: [pool, beta-pool], at: disruption.budgets.0.nodes, values: ["0", 1, 0%, 100%, 101%, 007%, 1.5%, "-1", "+1", ""]}
- of: [pool, beta-pool]
  at: disruption.budgets.0.schedule
  values: [0 9 * * mon-fri, 0 9 * *, 0 0 9 * * *, a b c d e, "0 9 * * ", "@hourly", "@yearly", "@every 1h", daily]
- {of: [pool, beta-pool], at: disruption.budgets.0.duration, values: [10m, 1h30m, 1h0m0s, 8h0s, 30s, 0s, 1m1h, 1h30m10s, 1d, 60]}
- {of: [pool, beta-pool], at: disruption.budgets.0.reasons, values: [[], [Empty, Drifted, Underutilized], [Expired], [Empty, Empty], Empty]}

# Kubelet
- of: &kubelets [class spec.kubelet, beta-pool spec.template.spec.kubelet, beta-claim spec.kubelet,
    provisioner spec.kubeletConfiguration]
  at: maxPods
  values: [-1, 0, 2147483647, "110"]
- {of: [pool spec.template.spec, claim, beta-class], at: kubelet, values: [{maxPods: 1}]}
- {of: *kubelets, at: podsPerCore, values: [-1, 0]}
- {of: *kubelets, at: clusterDNS, values: [[10.0.0.10], 10.0.0.10, [1]]}
- {of: *kubelets, at: cpuCFSQuota, values: [true, "true"]}
- {of: *kubelets, at: containerRuntime, values: [containerd, 1]}
- {of: *kubelets, at: evictionMaxPodGracePeriod, values: [-1, 60, 60s]}
- of: *kubelets
  at: kubeReserved
  values: &reserved [{cpu: 1}, {cpu: 0.5}, {cpu: "1", memory: 1Gi, ephemeral-storage: 1Gi, pid: "100"}, {cpu: "-1"}, {cpu: "-0"}, {memory: 1GB},
    {pid: many}, {pods: "1"}]
- {of: *kubelets, at: systemReserved, values: *reserved}
- of: *kubelets
  at: evictionHard
  values: [{memory.available: 0%, nodefs.available: 100%, nodefs.inodesFree: 9.99%, imagefs.available: 1Gi,
    imagefs.inodesFree: 100.00%, pid.available: "100"}, {memory: 5%}, {memory.available: 101%}, {memory.available: 100.5%},
    {memory.available: 1.234%}, {memory.available: .5%}, {memory.available: 100}, {memory.available: 1MB},
    {memory.available: ""}, {memory.available: -1Gi}, {pid.available: few}]
- of: *kubelets
  at: ""
  values:
    - {evictionSoft: {memory.available: 5%}, evictionSoftGracePeriod: {memory.available: 1m}}
    - {evictionSoft: {memory.available: 5%}, evictionSoftGracePeriod: {memory.available: 60}}
    - {evictionSoft: {memory.available: 500%}, evictionSoftGracePeriod: {memory.available: 1m}}
    - {evictionSoft: {memory.available: 5%}, evictionSoftGracePeriod: {pid.available: 1m}}
    - {evictionSoft: {memory: 5%}, evictionSoftGracePeriod: {memory: 1m}}
    - {evictionSoft: {memory.available: 5%}}
    - {evictionSoftGracePeriod: {memory.available: 1m}}
    - {evictionSoft: {}}
    - {imageGCHighThresholdPercent: 100, imageGCLowThresholdPercent: 0}
    - {imageGCHighThresholdPercent: 51, imageGCLowThresholdPercent: 50}
    - {imageGCHighThresholdPercent: 50, imageGCLowThresholdPercent: 50}
    - {imageGCHighThresholdPercent: 101}
    - {imageGCLowThresholdPercent: -1}

# Selector terms
- of: [class spec.subnetSelectorTerms, class spec.securityGroupSelectorTerms, class spec.amiSelectorTerms,
    class spec.capacityReservationSelectorTerms, beta-class spec.subnetSelectorTerms,
    beta-class spec.securityGroupSelectorTerms, beta-class spec.amiSelectorTerms, custom-class spec.amiSelectorTerms]
  at: ""
  values: [[], [{}], &tags {tags: {a: b}}, {$list: [30, *tags]}, {$list: [31, *tags]}, [{tags: {}}], [{tags: {$map: [20, a]}}],
    [{tags: {$map: [21, a]}}], [{tags: {a: ""}}], [{tags: {"": a}}], [{tags: {a: 1}}], [{id: other-1}], [{id: "**"}], [{name: a}]]
- of: &classes [class, beta-class]
  at: subnetSelectorTerms
  values: [[{id: subnet-0a}], [{id: my-subnet-0a!}], [{id: subnet-}], [{id: subnet-A}], [&crowded {id: subnet-0a, tags: {a: b}}], [*crowded, *tags]]
- of: *classes
  at: securityGroupSelectorTerms
  values: [[{id: sg-0a}], [{id: sg-0a, name: a}], [&by-id {id: sg-0a, tags: {a: b}}], [&by-name {name: a, tags: {a: b}}],
    [*by-id, *by-name], [*by-name, *by-name]]
- of: *classes
  at: amiSelectorTerms
  values: [[{owner: self}], [{name: a, owner: self}], [{name: a, owner: 123456789012}], [{ssmParameter: /a}],
    [{ssmParameter: /a, id: ami-0a}], [&owned {id: ami-0a, owner: self}], [*owned, *tags], [{id: ami-0a, name: a}],
    [{alias: al2023@latest}], [{alias: al2023@latest}, *tags], [{alias: al2023@latest, name: a}],
    [{alias: al2023@latest, owner: self}], [{alias: al2023@latest, ssmParameter: /a}]]
- of: [alias-class, class]
  at: amiSelectorTerms.0
  values: [{alias: al2@v20240807}, {alias: bottlerocket@1.20.0}, {alias: windows2019@latest}, {alias: windows2022@latest},
    {alias: windows2025@latest}, {alias: windows2022@v1}, {alias: ubuntu@latest}, {alias: AL2023@latest}, {alias: al2023},
    {alias: al2023@}, {alias: "al2023:latest"}, {alias: {$text: [30, al2023@]}}, {alias: {$text: [31, al2023@]}}, {id: ami-0a}]
- of: [class, alias-class, beta-class, template]
  at: amiFamily
  values: [AL2, AL2023, Bottlerocket, Ubuntu, Custom, Windows2019, Windows2022, Windows2025, al2, 2]
- of: *classes
  at: capacityReservationSelectorTerms
  values: [[{id: cr-0a}], [{id: my-cr-0a}], [{id: cr-0A}], [{ownerID: "123456789012"}], [{instanceMatchCriteria: open}],
    [{instanceMatchCriteria: targeted, ownerID: "123456789012"}], [{instanceMatchCriteria: open, ownerID: "12345678901"}],
    [{instanceMatchCriteria: any}], [&shared {id: cr-0a, ownerID: "123456789012"}], [*shared, *tags]]
- {of: *classes, at: placementGroupSelector, values: [{}, {id: pg-0a}, {id: racks}, {name: racks}, {name: ""}, {id: pg-0a, name: racks}, *tags]}

# The rest of a class
- {of: &all-classes [class, alias-class, beta-class, custom-class, template], at: role, values: [node, "", 1]}
- {of: *all-classes, at: instanceProfile, values: [node, "", 1]}
- of: &generations [class, beta-class, template]
  at: tags
  values: [{a: ""}, {a: 1}, {"": a}, {kubernetes.io/cluster/a: owned}, {kubernetes.io/clusters: a}, {kubernetes.io/role: a},
    {"eks:eks-cluster-name": a}, {karpenter.sh/nodepool: a}, {karpenter.sh/nodeclaim: a}, {karpenter.sh/managed-by: a},
    {karpenter.k8s.aws/ec2nodeclass: a}, {karpenter.sh/discovery: a}]
- of: *generations
  at: blockDeviceMappings
  values: [[], [{}], {$list: [50, {deviceName: a}]}, {$list: [51, {deviceName: a}]}, [{rootVolume: true}, {rootVolume: false}],
    [{rootVolume: true}, {rootVolume: true}], [{rootVolume: "true"}], [{deviceName: 1}]]
- of: *generations
  at: blockDeviceMappings.0.ebs.volumeSize
  values: [1Gi, 0Gi, 020Gi, 59000Gi, 59001Gi, 64000G, 64001G, 9Ti, 17Ti, 18Ti, 49Ti, 57Ti, 58Ti, 59Ti, 64T, 65T, Ti, Gi, 1.5Ti,
    2048Mi, 20GB, "20", 20, 20.5]
- of: *generations
  at: blockDeviceMappings.0.ebs
  values: [{}, {snapshotID: snap-1}, {snapshotID: 1}, {volumeSize: 1Gi, volumeInitializationRate: 100},
    {snapshotID: "", volumeInitializationRate: 100}, {snapshotID: a, volumeInitializationRate: 99},
    {snapshotID: a, volumeInitializationRate: 100}, {snapshotID: a, volumeInitializationRate: 300},
    {snapshotID: a, volumeInitializationRate: 301}]
- {of: *generations, at: blockDeviceMappings.0.ebs.volumeType, values: [standard, io1, io2, gp2, gp3, sc1, st1, GP3, 3]}
- {of: *generations, at: blockDeviceMappings.0.ebs.iops, values: [3000, "3000"]}
- {of: *generations, at: blockDeviceMappings.0.ebs.throughput, values: [125, 125Mi]}
- {of: *generations, at: blockDeviceMappings.0.ebs.encrypted, values: &flags [true, "true"]}
- {of: *generations, at: blockDeviceMappings.0.ebs.deleteOnTermination, values: *flags}
- {of: *generations, at: blockDeviceMappings.0.ebs.kmsKeyID, values: &texts [a, 1]}
- {of: *generations, at: detailedMonitoring, values: *flags}
- {of: *generations, at: associatePublicIPAddress, values: *flags}
- {of: *generations, at: context, values: *texts}
- {of: *generations, at: launchTemplate, values: *texts}
- {of: *generations, at: userData, values: [a, {a: b}]}
- {of: *generations, at: instanceStorePolicy, values: [RAID0, raid0]}
- {of: *generations, at: metadataOptions.httpPutResponseHopLimit, values: [0, 1, 64, 65, "2"]}
- {of: *generations, at: metadataOptions.httpEndpoint, values: &switches [enabled, disabled, Enabled, true]}
- {of: *generations, at: metadataOptions.httpProtocolIPv6, values: *switches}
- {of: *generations, at: metadataOptions.httpTokens, values: [required, optional, enabled]}
- {of: *classes, at: cpuOptions.nestedVirtualization, values: *switches}
- {of: *classes, at: ipPrefixCount, values: [-1, 0]}
- of: *classes
  at: connectionTracking
  values: [{}, {tcpEstablishedTimeout: 59}, {tcpEstablishedTimeout: 60}, {tcpEstablishedTimeout: 432000},
    {tcpEstablishedTimeout: 432001}, {udpStreamTimeout: 59}, {udpStreamTimeout: 60}, {udpStreamTimeout: 180},
    {udpStreamTimeout: 181}, {udpTimeout: 29}, {udpTimeout: 30}, {udpTimeout: 60}, {udpTimeout: 61}]
- of: [class]
  at: networkInterfaces
  values:
    - []
    - [&primary {networkCardIndex: 0, deviceIndex: 0, interfaceType: interface}]
    - [*primary, *primary]
    - [&efa {networkCardIndex: 0, deviceIndex: 1, interfaceType: efa-only}]
    - [{networkCardIndex: 0, deviceIndex: 0, interfaceType: efa-only}]
    - [*primary, *efa, {networkCardIndex: 1, deviceIndex: 0, interfaceType: efa-only}]
    - [*primary, *efa, {networkCardIndex: 0, deviceIndex: 2, interfaceType: efa-only}]
    - [*primary, {networkCardIndex: -1, deviceIndex: 0, interfaceType: interface}]
    - [*primary, {networkCardIndex: 1, deviceIndex: -1, interfaceType: interface}]
    - [*primary, {networkCardIndex: 1, interfaceType: interface}]
    - [*primary, {networkCardIndex: 1, deviceIndex: 0, interfaceType: efa}]
    - {$list: [150, &card {networkCardIndex: "#", deviceIndex: 0, interfaceType: interface}]}
    - {$list: [151, *card]}

# Overlays
- {of: [overlay], at: price, values: ["1", "0.25", ".25", "1.", "-1", "1e3", $1, 0.25]}
- of: [overlay]
  at: priceAdjustment
  values: ["+1", "-0.5", "+.5", "1", 10%, +10%, +250%, -99.9%, -100%, -101%, -100.0%, -.5%, +.5%, "+1.", -1]
- {of: [overlay], at: "", values: [{requirements: [], price: "1", priceAdjustment: "+1"}, {requirements: [], price: "1"}]}

# Provisioners and AWSNodeTemplates
- {of: [provisioner], at: ttlSecondsAfterEmpty, values: [-1, 30, 30s]}
- {of: [provisioner], at: ttlSecondsUntilExpired, values: [30, "30"]}
- {of: [provisioner], at: consolidation, values: [{enabled: true}, {enabled: "true"}, true]}
- {of: [provisioner], at: limits, values: [{cpu: 1}]}
- {of: [provisioner], at: provider, values: [{colour: red}, {amiFamily: 1}, {blockDeviceMappings: [{ebs: {volumeSize: 1GB}}]}, text]}
- of: [template spec.subnetSelector, template spec.securityGroupSelector, template spec.amiSelector, class spec.subnetSelector]
  at: ""
  values: [{}, {a: "b,c"}, {a: 1}, [*tags]]
