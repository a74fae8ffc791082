// Spreads and passes, the instance types, and the what-if controls.

import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import { assertAccessibleInBothThemes } from "./axe.ts";
import { documents, lineOf, POOL, TAINTED_NODE, WEB } from "./manifests.ts";
import { type Playground, pageTest } from "./playground.ts";

const ZONE = "topology.kubernetes.io/zone";
const HOSTNAME = "kubernetes.io/hostname";
const CAPACITY_TYPE = "karpenter.sh/capacity-type";
const WITH_SPOT = POOL.replace("[on-demand]", "[on-demand, spot]");

function workload(kind: string, name: string, spec: string, cpu: string, spreads: string[] = []): string {
  const constraints = spreads.map(
    (it) => `{${it}, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: ${name}}}}`,
  );
  return `apiVersion: apps/v1
kind: ${kind}
metadata: {name: ${name}}
spec:
  ${spec}
  selector: {matchLabels: {app: ${name}}}
  template:
    metadata: {labels: {app: ${name}}}
    spec:
      topologySpreadConstraints: [${constraints.join(",\n        ")}]
      containers: [{name: main, resources: {requests: {cpu: ${cpu}}}}]
`;
}

/** The text of each match, with its white space evened out. */
async function lines(locator: Locator): Promise<string[]> {
  return (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
}

/** A spread's skew, then its rows. */
function spread(playground: Playground, name: string, key: string): Promise<string[]> {
  return lines(playground.group(`default/${name} on ${key}`).locator(".skew, li"));
}

pageTest("each spread shows its counts, its skew and its blocked domains, on any key", async (playground) => {
  const keys = [`${ZONE}, maxSkew: 1`, `${CAPACITY_TYPE}, maxSkew: 2`, `${HOSTNAME}, maxSkew: 3`];
  const constraints = keys.map((key) => `topologyKey: ${key}`);
  const text = documents(WITH_SPOT, workload("Deployment", "web", "replicas: 5", "2300m", constraints));
  await playground.paste(text);
  assert.deepEqual(await spread(playground, "web", ZONE), [
    "skew 1 = maxSkew 1",
    "eu-west-1a 2 pods",
    "eu-west-1b 3 pods",
  ]);
  assert.deepEqual(await spread(playground, "web", CAPACITY_TYPE), [
    "skew 1 < maxSkew 2",
    "on-demand 2 pods",
    "spot 3 pods",
  ]);
  assert.match(
    (await spread(playground, "web", HOSTNAME)).join("; "),
    /^skew 1 < maxSkew 3; general-1 2 pods; general-2 3 pods$/,
  );
  await playground.page.getByRole("button", { name: HOSTNAME, exact: true }).click();
  assert.equal(await playground.selectedLine(), lineOf(text, HOSTNAME));

  await playground.paste(documents(POOL, WEB, TAINTED_NODE));
  assert.equal((await spread(playground, "web", ZONE)).at(-1), "eu-west-1c blocked 0 pods");
  assert.match(
    await playground.group(`default/web on ${ZONE}`).locator(".cause").innerText(),
    /eu-west-1c is blocked.*fargate-1.*the pool requires/s,
  );

  // kube-scheduler knows only the one zone that has a node, and fills it.
  const roomy = TAINTED_NODE.replace(/spec:.*?status/s, "status")
    .replace('"2"', '"20"')
    .replace('"1"', '"9"');
  await playground.paste(documents(POOL, WEB, roomy.replace("eu-west-1c", "eu-west-1a")));
  assert.deepEqual(await spread(playground, "web", ZONE), [
    "skew 4 > maxSkew 1",
    "eu-west-1a 4 pods",
    "eu-west-1b no node 0 pods",
  ]);
});

pageTest("the slider steps through the passes, and an edit returns to the last", async (playground) => {
  const { page } = playground;
  const db = workload("StatefulSet", "db", "replicas: 3", "2300m", [`topologyKey: ${ZONE}, maxSkew: 1`]);
  await playground.paste(documents(POOL, db));
  const slider = page.getByRole("slider", { name: "Pass" });
  const after = async (key: string) => {
    await slider.press(key);
    await playground.settle();
    const [, ...rows] = await spread(playground, "db", ZONE);
    return [await slider.getAttribute("aria-valuetext"), await page.locator(".node").count(), ...rows];
  };
  assert.deepEqual(await after("End"), ["After pass 3 of 3", 3, "eu-west-1a 2 pods", "eu-west-1b 1 pod"]);
  assert.deepEqual(await after("ArrowLeft"), [
    "After pass 2 of 3",
    2,
    "eu-west-1a 1 pod",
    "eu-west-1b 1 pod",
  ]);
  assert.equal(await playground.pods("Waiting", "default/db"), 1);
  assert.deepEqual((await after("Home")).slice(0, 2), ["Before Karpenter's first pass", 0]);
  assert.match(await playground.verdict(), /All 3 pods are scheduled/);

  // One drag outlasts the answers that come during it.
  const { x, y, width } = (await slider.boundingBox()) ?? assert.fail("the slider is not shown");
  await page.mouse.move(x + 8, y + 12);
  await page.mouse.down();
  for (const pass of [1, 2]) {
    await page.mouse.move(x + (width * pass) / 3, y + 12);
    await playground.settle();
    assert.equal(await page.locator(".node").count(), pass);
  }
  await page.mouse.up();

  await playground.paste(documents(POOL, db.replace("replicas: 3", "replicas: 4")));
  assert.equal(await slider.getAttribute("aria-valuetext"), "After pass 4 of 4");
  assert.equal(await page.locator(".node").count(), 4);
});

pageTest(
  "a thousand nodes with different pods are grouped, and all are accounted for",
  async (playground) => {
    const { page } = playground;
    const spreads = [`topologyKey: ${HOSTNAME}, maxSkew: 1`, `topologyKey: ${ZONE}, maxSkew: 1`];
    const small = [..."abcdefghijkl"].map((it) => workload("Deployment", `job-${it}`, "replicas: 4", "700m"));
    const pool = POOL.replace(/key: .*instance-family.*m5/, "$&.xlarge").replace(
      "karpenter.k8s.aws/instance-family",
      "node.kubernetes.io/instance-type",
    );
    await playground.paste(
      documents(pool, workload("Deployment", "web", "replicas: 1000", "2300m", spreads), ...small),
    );
    assert.match(await playground.verdict(), /All 1,048 pods are scheduled.*1,000 new nodes/s);
    assert.deepEqual(await lines(page.locator(".node .copies")), ["×500", "×500"]);
    assert.equal(await playground.pods("eu-west-1a", "default/job-a"), 2);
    assert.deepEqual(await spread(playground, "web", HOSTNAME), [
      "skew 0 < maxSkew 1",
      "1,000 nodes 1 pod each",
    ]);

    await page.getByRole("button", { name: "Split by pods" }).first().click();
    assert.equal(await page.getByText("mean fill").count(), 0);
    assert.equal(await page.locator(".node").count(), 8);
    await page.getByRole("button", { name: "Group by type" }).first().click();
    assert.equal(await page.locator(".node").count(), 2);
  },
);

pageTest("the map marks every type by its first reason, and is one tab stop", async (playground) => {
  const { page } = playground;
  await playground.paste(documents(POOL, WEB));
  await playground.showTypes();
  const squares = page.locator('[role="listbox"] [role="option"]');
  const signs = await squares.evaluateAll((all) => all.map((it) => it.getAttribute("data-sign")));
  const total = await page.locator(".funnel .remaining").first().innerText();
  assert.equal(signs.length.toLocaleString("en"), total);
  const legend = await page
    .locator('[aria-label="Legend"] li')
    .evaluateAll((all) => all.map((it) => [it.firstElementChild?.getAttribute("data-sign"), it.textContent]));
  assert.ok(legend.length > 2);
  for (const [sign, text] of legend) {
    assert.equal(text?.split(" ").at(-1), signs.filter((it) => it === sign).length.toLocaleString("en"));
  }
  const square = (name: string) => page.locator(`[role="option"][aria-label^="${name}:"]`);
  const legendOf = async (name: string) => {
    const sign = await square(name).getAttribute("data-sign");
    return legend.find((it) => it[0] === sign)?.[1] ?? "";
  };
  assert.match(await legendOf("m5.large"), /^room for 2300m CPU/);
  assert.match(await legendOf("c5.large"), /^instance-family In \[m5\]/);
  assert.match(await legendOf("m5.xlarge"), /^eligible/);

  const focused = () => page.evaluate(() => document.activeElement?.ariaLabel?.split(":")[0]);
  const after = async (key: string) => {
    await page.keyboard.press(key);
    return focused();
  };
  await square("m5.large").focus();
  assert.equal(await after("ArrowRight"), "m5.xlarge");
  assert.equal(await after("ArrowDown"), "m5a.xlarge");
  assert.equal(await after("End"), "m5a.24xlarge");
  assert.equal(await after("Enter"), "m5a.24xlarge");
  await page.getByRole("heading", { name: "Why not m5a.24xlarge?" }).waitFor();
  await page.keyboard.press("Escape");
  assert.equal(await after("Home"), "m5a.large");
  assert.equal(await page.locator(".type-sheet").count(), 0);
  await page.keyboard.press("Tab");
  assert.equal(await page.locator(".type-table :focus").count(), 1);
  assert.equal(await after("Shift+Tab"), "m5a.large");

  await playground.typeRow("m5a.");
  assert.deepEqual(await lines(page.locator(".family")), ["m5a"]);
});

pageTest("choosing a type works out its allocatable, and lists its zones and prices", async (playground) => {
  const { page } = playground;
  const text = documents(POOL, WEB, workload("DaemonSet", "logs", "", "200m"));
  await playground.paste(text);
  await (await playground.typeRow("m5.large")).getByRole("button", { name: "m5.large", exact: true }).click();
  const sheet = page.getByRole("dialog", { name: "m5.large" });
  await sheet.getByRole("heading", { name: "Why not m5.large?" }).waitFor();
  assert.match(await sheet.locator(".why").innerText(), /needs 2500m CPU, has 1930m/);
  assert.deepEqual(await lines(sheet.locator(".sum tbody tr")), [
    "Capacity 2000m 8192Mi 20Gi 29",
    "VM overhead −615Mi",
    "kubeReserved −70m −574Mi −1Gi",
    "Eviction threshold −100Mi −2Gi",
    "Allocatable 1930m 6903Mi 17Gi 29",
    "DaemonSet logs −200m −1",
    "Left for pods 1730m 6903Mi 17Gi 28",
    "One pod requests ✗ 2300m 1",
  ]);
  const [allowed, other] = await lines(sheet.locator(".offerings li"));
  assert.match(
    allowed ?? "",
    /^eu-west-1a, eu-west-1b on-demand \$0.1070 spot ≈\$\S+ the pool requires capa/,
  );
  assert.match(other ?? "", /^eu-west-1c .*the pool requires zone In/);
  await sheet.getByRole("button", { name: "−200m" }).click();
  assert.equal(await playground.selectedLine(), lineOf(text, "cpu: 200m"));

  await page.locator('[role="option"][aria-label^="m5.2xlarge:"]').click();
  await page.getByRole("heading", { name: "m5.2xlarge would do" }).waitFor();
  assert.match(await page.locator(".type-sheet").innerText(), /Room for 3 pods/);
});

pageTest(
  "the types are not worked out while they are out of sight",
  async (playground) => {
    assert.equal(await playground.page.locator(".funnel").count(), 0);
    await playground.showTypes();
    assert.equal(await playground.page.locator(".funnel").count(), 1);
  },
  { viewport: { width: 1400, height: 500 } },
);

pageTest("each what-if control shows what it changes, and Reset takes all back", async (playground) => {
  const { page } = playground;
  const autoscaler = `apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec: {scaleTargetRef: {kind: Deployment, name: web}, minReplicas: 2, maxReplicas: 8}
`;
  const pool = WITH_SPOT.replace("karpenter.k8s.aws/instance-family", "node.kubernetes.io/instance-type");
  const text = documents(pool.replace("[m5]", "[m5.xlarge]"), WEB, autoscaler);
  await playground.paste(text);
  const plain = await playground.verdict();
  const panel = page.locator(".what-if");
  const changes = async () => {
    await playground.settle();
    return (await lines(panel.locator(".changes li"))).join("\n");
  };
  const pick = (name: string, value: string) => panel.getByRole("combobox", { name }).selectOption(value);

  await pick("Autoscalers at", "max");
  assert.match(await changes(), /^Autoscalers at their maximum Pending 0 New nodes 4 → 8 .* \(\+\$/);
  await pick("Autoscalers at", "min");
  assert.match(await changes(), /New nodes 4 → 2 .* \(−\$/);
  await panel.getByRole("button", { name: "Take back: Autoscalers" }).click();
  const replicas = panel.getByRole("spinbutton", { name: "Replica count" });
  await replicas.fill("1.5");
  await replicas.blur();
  assert.equal(await replicas.inputValue(), "4");
  await replicas.fill("6");
  assert.match(
    await changes(),
    /^default\/web at 6 replicas Pending 0 New nodes 4 → 6 .*\+2 m5.xlarge spot$/,
  );

  // Each is compared with the plan that has all the others.
  await panel.getByRole("switch", { name: "No spot" }).press("Space");
  assert.match(
    await changes(),
    /^No spot Pending 0 New nodes 6 An hour ≈\$\S+ → \$1.2840 .*\+6 m5.xlarge on-demand/m,
  );
  await pick("Zone down", "eu-west-1a");
  assert.match(
    await changes(),
    /^eu-west-1a down Pending 0 → 5 New nodes 6 → 1 .*still counts toward spreads/m,
  );
  assert.match(await playground.group("eu-west-1a").innerText(), /Down/);
  assert.match(await playground.verdict(), /5 of 6 pods stay Pending/);

  // A control that has lost its workload does not cost the answer.
  await playground.paste(text.replaceAll("name: web", "name: shop"));
  assert.match(await playground.verdict(), /3 of 4 pods stay Pending/);
  assert.match(await page.locator(".findings").innerText(), /default\/web, which is not there/);

  await panel.getByRole("button", { name: "Reset" }).click();
  assert.equal(await changes(), "");
  assert.equal(await playground.verdict(), plain);
  assert.equal(await panel.getByRole("switch", { name: "No spot" }).isChecked(), false);
  assert.equal(await panel.getByRole("spinbutton").inputValue(), "4");
});

pageTest(
  "region, version and corrected show what they change; a catalog fixes the region",
  async (playground) => {
    const panel = playground.page.locator(".what-if");
    const change = async () => {
      await playground.settle();
      return (await lines(panel.locator(".changes li"))).at(-1) ?? "";
    };
    // Over the cap on requirements that the early releases have.
    const labels = Array.from({ length: 30 }, (_, at) => `team-${at}: a`).join(", ");
    const pool = POOL.replace(/.*eu-west-1a.*\n/, "").replace(
      "template:",
      `$&\n    metadata: {labels: {${labels}}}`,
    );
    await playground.paste(documents(pool, WEB));
    await panel.getByRole("combobox", { name: "Region" }).selectOption("eu-west-1");
    assert.match(
      await change(),
      /^In eu-west-1 Pending 0 New nodes 4 → 3 An hour \$0.7680 → \$0.8560 \(\+\$0.0880\)/,
    );

    const version = panel.getByRole("combobox", { name: "Karpenter version" });
    await version.fill("<b>new</b>");
    await version.press("Enter");
    assert.equal(await change(), "Karpenter <b>new</b> Nothing to compare");
    assert.match(await playground.verdict(), /is not a Karpenter version/);
    await version.fill("v0.37.0");
    await version.press("Enter");
    assert.match(await change(), /^Karpenter v0.37.0 Pending 0 → 4 New nodes 3 → 0/);
    await panel.getByRole("switch", { name: "Corrected" }).press("Space");
    assert.match(await change(), /^Corrected Pending 4 → 0 .*default\/web: 4 no longer Pending/);

    await panel.getByRole("button", { name: "Reset" }).click();
    const chooser = playground.page.waitForEvent("filechooser");
    await playground.page.getByRole("button", { name: "Add files" }).click();
    await (await chooser).setFiles("catalog-snapshots/ca-west-1.txt");
    await panel.locator("option", { hasText: "ca-west-1 (your catalog)" }).waitFor({ state: "attached" });
    assert.ok(await panel.getByRole("combobox", { name: "Region" }).isDisabled());
  },
);

pageTest(
  "on a phone, every view fits and passes axe-core in both themes",
  async (playground) => {
    const { page } = playground;
    await page.getByRole("button", { name: "What if…" }).click();
    await page.getByRole("combobox", { name: "Zone down" }).selectOption("us-west-2a");
    await playground.settle();
    await page.getByRole("slider", { name: "Pass" }).press("Home");
    await playground.typeRow("m5");
    await page.getByRole("button", { name: "Map by family and size" }).click();
    await page.locator('[role="option"][aria-label^="m5.large:"]').click();
    await page.getByRole("heading", { name: "Why not m5.large?" }).waitFor();
    await playground.settle();
    const overflowing = await page
      .locator("html, .report, .what-if, .spread, .type-sheet, .block")
      .evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.className));
    assert.deepEqual(overflowing, []);
    await assertAccessibleInBothThemes(page, ".report");
  },
  { viewport: { width: 360, height: 740 } },
);

pageTest("on a wide screen, every view passes axe-core in both themes", async (playground) => {
  const { page } = playground;
  await page.getByRole("combobox", { name: "Zone down" }).selectOption("us-west-2a");
  await playground.settle();
  await playground.typeRow("m5");
  await page.locator('[role="option"][aria-label^="m5.large:"]').click();
  await page.getByRole("heading", { name: "Why not m5.large?" }).waitFor();
  await playground.settle();
  await assertAccessibleInBothThemes(page, ".report");
});
