// The inputs that the tests share.

import { readFileSync } from "node:fs";

export const EXAMPLE = readFileSync(new URL("../../web/examples/shop.yaml", import.meta.url), "utf8");

export const POOL = `apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements:
        - {key: topology.kubernetes.io/zone, operator: In, values: [eu-west-1a, eu-west-1b]}
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m5]}
        - {key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}
`;

export const WEB = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 4
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels: {app: web}
      containers:
        - name: web
          resources:
            requests: {cpu: 2300m}
`;

export const TAINTED_NODE = `apiVersion: v1
kind: Node
metadata:
  name: fargate-1
  labels: {topology.kubernetes.io/zone: eu-west-1c}
spec:
  taints:
    - {key: eks.amazonaws.com/compute-type, value: fargate, effect: NoSchedule}
status:
  allocatable: {cpu: "2", memory: 4Gi, pods: "1"}
  conditions:
    - {type: Ready, status: "True"}
`;

/** Four pods, which fit. */
export const SPREAD = documents(POOL, WEB);

export function documents(...texts: string[]): string {
  return texts.join("---\n");
}

/** The number of the first line that holds `part`. */
export function lineOf(text: string, part: string): number {
  return text.slice(0, text.indexOf(part)).split("\n").length;
}
