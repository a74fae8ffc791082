apiVersion: v2
name: dryfit-controller
description: Says why pods stay Pending under Karpenter, or launches their EC2 nodes in its place
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.28.0-0"
