# Valid objects, by the release whose CRDs define them.
v1.14:
  pool:
    apiVersion: karpenter.sh/v1
    kind: NodePool
    metadata: {name: general}
    spec:
      disruption: {consolidateAfter: 1m, budgets: &budgets [{nodes: "1", schedule: "@daily", duration: 1h}]}
      template: {metadata: {labels: {team: shop}}, spec: &node {
        nodeClassRef: &reference {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default},
        requirements: &requirements [{key: tier, operator: In, values: [a, b]}],
        taints: &taints [{key: dedicated, value: shop, effect: NoSchedule}]}}
  static-pool:
    apiVersion: karpenter.sh/v1
    kind: NodePool
    metadata: {name: static}
    spec: {replicas: 2, template: {spec: *node}}
  claim: {apiVersion: karpenter.sh/v1, kind: NodeClaim, metadata: {name: general-1}, spec: *node}
  overlay:
    apiVersion: karpenter.sh/v1alpha1
    kind: NodeOverlay
    metadata: {name: discount}
    spec: {requirements: *requirements}
  class:
    apiVersion: karpenter.k8s.aws/v1
    kind: EC2NodeClass
    metadata: {name: default}
    spec: &class
      role: node
      amiFamily: AL2023
      amiSelectorTerms: &images [{id: ami-0a}]
      subnetSelectorTerms: &tagged [{tags: {tier: private}}]
      securityGroupSelectorTerms: *tagged
      blockDeviceMappings: &devices [{deviceName: /dev/xvda, ebs: {volumeSize: 20Gi}}]
  alias-class:
    apiVersion: karpenter.k8s.aws/v1
    kind: EC2NodeClass
    metadata: {name: alias}
    spec:
      instanceProfile: node
      amiSelectorTerms: [{alias: al2023@latest}]
      subnetSelectorTerms: *tagged
      securityGroupSelectorTerms: *tagged
v0.36:
  beta-pool:
    apiVersion: karpenter.sh/v1beta1
    kind: NodePool
    metadata: {name: general}
    spec:
      disruption: {consolidationPolicy: WhenEmpty, consolidateAfter: 1m, budgets: *budgets}
      template: {metadata: {labels: {team: shop}}, spec: &beta-node {
        nodeClassRef: {name: default}, requirements: *requirements, taints: *taints}}
  beta-claim: {apiVersion: karpenter.sh/v1beta1, kind: NodeClaim, metadata: {name: general-1}, spec: *beta-node}
  beta-class: {apiVersion: karpenter.k8s.aws/v1beta1, kind: EC2NodeClass, metadata: {name: default}, spec: *class}
  custom-class:
    apiVersion: karpenter.k8s.aws/v1beta1
    kind: EC2NodeClass
    metadata: {name: custom}
    spec:
      instanceProfile: node
      amiFamily: Custom
      amiSelectorTerms: *images
      subnetSelectorTerms: *tagged
      securityGroupSelectorTerms: *tagged
v0.32:
  provisioner:
    apiVersion: karpenter.sh/v1alpha5
    kind: Provisioner
    metadata: {name: default}
    spec: {providerRef: {name: default}, requirements: *requirements, taints: *taints}
  template:
    apiVersion: karpenter.k8s.aws/v1alpha1
    kind: AWSNodeTemplate
    metadata: {name: default}
    spec: {subnetSelector: {tier: private}, securityGroupSelector: {tier: private}, blockDeviceMappings: *devices}
