apiVersion: v1
kind: Node
metadata:
  creationTimestamp: '2026-03-04T05:06:07Z'
  labels:
    karpenter.sh/capacity-type: on-demand
    karpenter.sh/initialized: 'true'
    karpenter.sh/nodepool: general
    karpenter.sh/registered: 'true'
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: node-NODE.ec2.internal
    kubernetes.io/os: linux
    node.kubernetes.io/instance-type: m6i.2xlarge
    topology.kubernetes.io/zone: us-east-1ZONE
  name: node-NODE.ec2.internal
  resourceVersion: "8104"
  uid: 6f1c2a9e-41d7-4b0c-9a55-SERIAL
spec:
  providerID: aws:///us-east-1ZONE/i-0SERIAL
status:
  allocatable:
    cpu: 7910m
    ephemeral-storage: 104779756Ki
    memory: 31369568Ki
    pods: '58'
  capacity:
    cpu: '8'
    ephemeral-storage: 104779756Ki
    memory: 32386400Ki
    pods: '58'
  conditions:
  - lastTransitionTime: '2026-03-04T05:06:07Z'
    message: kubelet is posting ready status
    reason: KubeletReady
    status: 'True'
    type: Ready
  nodeInfo:
    architecture: amd64
    kubeletVersion: v1.34.1
    operatingSystem: linux
