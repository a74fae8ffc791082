// What may be written at a place. Fields, labels and their values come from the engine.

import type { Vocabulary } from "../../../wasm-pkg/ts/types.ts";
import { CHOICES } from "./glossary.ts";
import type { Place } from "./place.ts";

export interface Suggestions {
  what: "field" | "label" | "resource" | "value";
  words: string[];
}

/** These select pods or namespaces, so a node's labels mean nothing in them. */
const OTHER_SELECTORS = ["labelSelector", "namespaceSelector", "selector"];
const RESOURCE_LISTS =
  /^(requests|limits|allocatable|capacity|overhead|podFixed|kubeReserved|systemReserved)$/;
/** The label whose values a field takes, in a Scenario or a class's status. */
const LABEL_OF = new Map([
  ["zone", "topology.kubernetes.io/zone"],
  ["availabilityZone", "topology.kubernetes.io/zone"],
  ["zoneID", "topology.k8s.aws/zone-id"],
  ["instanceType", "node.kubernetes.io/instance-type"],
  ["capacityType", "karpenter.sh/capacity-type"],
]);

export function suggestions(place: Place, vocabulary: Vocabulary): Suggestions {
  return place.isKey ? keys(place, vocabulary) : values(place, vocabulary);
}

function keys({ kind, apiVersion, path }: Place, vocabulary: Vocabulary): Suggestions {
  if (holdsNodeLabels(kind, path)) return labels(vocabulary);
  const versions = vocabulary.kinds.filter((it) => it.kind === kind);
  const fields = (versions.find((it) => it.apiVersion === apiVersion) ?? versions[0])?.fields ?? {};
  const known = new Map(Object.entries(fields)).get(path.join("."));
  if (known) return { what: "field", words: known };
  if (RESOURCE_LISTS.test(path.at(-1) ?? "")) return { what: "resource", words: vocabulary.resources };
  return { what: "field", words: path.length === 0 ? ["apiVersion", "kind", "metadata", "spec"] : [] };
}

function values({ kind, apiVersion, path, siblings }: Place, vocabulary: Vocabulary): Suggestions {
  const one = (words: readonly string[] = []): Suggestions => ({ what: "value", words: [...new Set(words)] });
  const valuesOf = (label?: string) => one(vocabulary.labels.find(({ key }) => key === label)?.values);
  const inList = path.at(-1) === "*";
  const field = path.at(inList ? -2 : -1) ?? "";
  const parent = path.slice(0, inList ? -2 : -1);

  if (parent.length === 0 && field === "kind") {
    const served = vocabulary.kinds.filter((it) => it.apiVersion === apiVersion);
    return one((served.length > 0 ? served : vocabulary.kinds).map((it) => it.kind));
  }
  if (parent.length === 0 && field === "apiVersion") {
    return one(vocabulary.kinds.filter((it) => !kind || it.kind === kind).map((it) => it.apiVersion));
  }
  if (holdsNodeLabels(kind, parent)) return valuesOf(field);
  if (field === "topologyKey") return labels(vocabulary);
  if (isNodeRequirement(parent) && field === "key") return labels(vocabulary);
  if (isNodeRequirement(parent) && field === "values") return valuesOf(siblings.get("key"));
  if (/^(labels|matchLabels|annotations|tags|data)$/.test(parent.at(-1) ?? "")) return one();
  if (field === "operator") {
    if (parent.at(-2) === "tolerations") return one(["Equal", "Exists"]);
    return one(["In", "NotIn", "Exists", "DoesNotExist", ...(isNodeRequirement(parent) ? ["Gt", "Lt"] : [])]);
  }
  return LABEL_OF.has(field) ? valuesOf(LABEL_OF.get(field)) : one(CHOICES.get(field));
}

function labels(vocabulary: Vocabulary): Suggestions {
  return { what: "label", words: vocabulary.labels.map(({ key }) => key) };
}

function holdsNodeLabels(kind: string | undefined, path: string[]): boolean {
  const isNode = kind === "Node" || kind === "NodeClaim";
  return path.at(-1) === "nodeSelector" || (isNode && path.join(".") === "metadata.labels");
}

function isNodeRequirement(path: string[]): boolean {
  const inList = /^(requirements|matchExpressions|matchLabelExpressions)$/.test(path.at(-2) ?? "");
  return inList && !OTHER_SELECTORS.includes(path.at(-3) ?? "");
}
