// What the editor suggests at each kind of place. `|` is the cursor.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Text } from "@codemirror/state";
import { Catalog, initSync } from "../../wasm-pkg/generated/dryfit.js";
import type { Vocabulary } from "../../wasm-pkg/ts/types.ts";
import { meaning } from "../../web/ts/editor/glossary.ts";
import { placeAt } from "../../web/ts/editor/place.ts";
import { suggestions } from "../../web/ts/editor/suggestions.ts";
import { documents, POOL, SPREAD, WEB } from "./manifests.ts";

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url));
initSync({ module: read("wasm-pkg/generated/dryfit_bg.wasm") });
const vocabulary: Vocabulary = JSON.parse(
  new Catalog(read("catalog-snapshots/eu-west-1.txt").toString()).vocabulary(),
);

const POD = "apiVersion: v1\nkind: Pod\nspec:\n";
const AFFINITY = `${POD}  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions:
`;
const ARCH = "key: kubernetes.io/arch";

function at(text: string): string[] {
  const place = placeAt(Text.of(text.replace("|", "").split("\n")), text.indexOf("|"));
  return place ? suggestions(place, vocabulary).words : [];
}

test("a requirement's values are those of its own key, however it is written", () => {
  for (const text of [
    `${POOL}        - {${ARCH}, operator: In, values: [|]}`,
    `${POOL}        - {${ARCH}, operator: In, values: [amd64, a|`,
    `${POOL}        - {values: ["a|"], ${ARCH}}`,
    `${POOL}        - ${ARCH}\n          values: ["a|\n`,
    `${POOL}        - ${ARCH}\n          values: |\n          operator: In\n`,
    `${POOL}        - ${ARCH}\n          values:\n          - amd64\n          - |\n        - key: other\n`,
    `${POOL}        - values:\n            - a|r # why\n          key: "kubernetes.io/arch"\n`,
    `${AFFINITY}          - ${ARCH}\n            values: [|]`,
    `${POD}  nodeSelector:\n    kubernetes.io/arch: |\n`,
    `${POD}  nodeSelector: {team: a, "kubernetes.io/arch": a|}\n`,
    `Some prose: here\n\`\`\`yaml\n${POD}  nodeSelector:\n    kubernetes.io/arch: |\n\`\`\`\nMore: prose`,
    '{"kind": "Pod", "spec": {"nodeSelector": {"kubernetes.io/arch": "|"}}}',
  ]) {
    assert.deepEqual(
      at(text).filter((word) => !word.endsWith("_mac")),
      ["amd64", "arm64"],
      text,
    );
  }
  assert.ok(at(SPREAD.replace("[m5]", "[m5, |]")).includes("c6a"));
  assert.ok(at("kind: Scenario\nspec:\n  offerings:\n    - {zone: |}").includes("eu-west-1b"));
});

test("labels are suggested where a node's label goes", () => {
  for (const text of [
    `${POOL}        - key: |`,
    `${AFFINITY}          - {key: zo|, operator: In}`,
    `${POD}  nodeSelector:\n    |\n  containers: []`,
    WEB.replace("topologyKey: topology.kubernetes.io/zone", "topologyKey: |"),
    "kind: Node\nmetadata:\n  labels:\n    topo|",
  ]) {
    assert.ok(at(text).includes("topology.kubernetes.io/zone"), text);
  }
});

test("fields are those of the object's kind, at that depth", () => {
  for (const [text, wanted, unwanted] of [
    ["|", "kind", "replicas"],
    [`${POOL}      |`, "taints", "key"],
    [`${POOL}  |`, "weight", "taints"],
    [`${POOL}        - {key: a, |}`, "minValues", "taints"],
    [
      documents(POOL, WEB.replace("maxSkew: 1", "maxSkew: 1\n          node|"), POOL),
      "nodeTaintsPolicy",
      "key",
    ],
    [WEB.replace("{cpu: 2300m}", "{cpu: 2300m, |}"), "nvidia.com/gpu", "name"],
    ["kind: List\nitems:\n- apiVersion: v1\n  kind: Pod\n  spec:\n    |", "tolerations", "template"],
    ["apiVersion: apps/v1\nkind: |", "Deployment", "NodePool"],
    ["apiVersion: |\nkind: NodePool", "karpenter.sh/v1", "apps/v1"],
    [`${POD}  tolerations:\n  - operator: |`, "Equal", "In"],
    [`${POOL}        - {operator: |}`, "Gt", "Equal"],
    [WEB.replace("DoNotSchedule", "|"), "ScheduleAnyway", "Honor"],
  ] as const) {
    assert.deepEqual([at(text).includes(wanted), at(text).includes(unwanted)], [true, false], text);
  }
});

test("nothing is suggested in a comment, a script, or a selector of pods", () => {
  for (const text of [
    `${POOL}      # a|`,
    `${POOL}        - {key: team, values: [|]}`,
    "kind: EC2NodeClass\nspec:\n  userData: >\n    effect: |",
    WEB.replace("matchLabels: {app: web}", `matchExpressions: [{${ARCH}, values: [|]}]`),
    WEB.replace(" labels: {app: web}", " labels: {zone: |}"),
    `${POOL}constructor:\n  |`,
  ]) {
    assert.deepEqual(at(text), [], text);
  }
});

test("every well-known label has its meaning", () => {
  assert.ok(vocabulary.labels.length > 30);
  assert.deepEqual(
    vocabulary.labels.filter(({ key }) => !meaning(key, [])),
    [],
  );
});
