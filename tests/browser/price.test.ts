// The cheapest packing and consolidation, in the playground and in the package.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertAccessibleInBothThemes } from "./axe.ts";
import { POOL, WEB } from "./manifests.ts";
import { dryfit } from "./package.ts";
import { pageTest } from "./playground.ts";

const RUNNING = readFileSync(new URL("../../web/examples/node-will-not-go.yaml", import.meta.url), "utf8");
/** First fit puts all five on an m5.4xlarge. An m5.2xlarge and an m5.large hold them. */
const LOOSE = `${POOL}---\n${WEB}`
  .replace("replicas: 4", "replicas: 5")
  .replace("2300m", "1800m")
  .replace(/topologySpreadConstraints:.*?(?=containers:)/s, "");

pageTest(
  "the page says what the cheapest packing saves, and its advice steers Karpenter there",
  async (playground) => {
    const section = playground.page.locator(".packing");
    await section.getByRole("button", { name: "Could it cost less?" }).click();
    await section.locator("table").waitFor();
    assert.match(await section.innerText(), /saves \$0\.321\d* an hour \(3[78]%\)/);
    assert.match(await section.getByRole("row", { name: "Karpenter's" }).innerText(), /5\s+1\s+\$0\.856/);
    await assertAccessibleInBothThemes(playground.page, ".packing");
    await section.getByRole("button", { name: /^Apply/ }).click();
    await playground.settle();
    assert.match(await playground.verdict(), /\$0\.535/);
  },
  { text: LOOSE },
);

pageTest(
  "a switch plans with the cheapest packing, and shows the difference",
  async (playground) => {
    await playground.page.getByRole("switch", { name: "Cheapest packing" }).check();
    await playground.settle();
    assert.match(await playground.verdict(), /\$0\.535/);
    assert.match(await playground.page.locator(".changes").innerText(), /\$0\.8560 → \$0\.5350/);
  },
  { text: LOOSE },
);

pageTest(
  "consolidation shows before and after, and what holds each node that stays",
  async (playground) => {
    const section = playground.page.locator(".consolidation");
    const shown = async (text: RegExp) => {
      await section.scrollIntoViewIfNeeded();
      await section.locator(".outcome:not(.stale) .saving", { hasText: text }).waitFor();
    };
    await shown(/1 action would save \$0\.576/);
    assert.match(await playground.verdict(), /No pod is waiting for a node/);
    const [before, after] = [playground.group("Before"), playground.group("After")];
    assert.match(await before.getByLabel("Removed").innerText(), /m5\.2xlarge/);
    assert.match(await after.getByLabel("Launched").innerText(), /m5\.xlarge/);
    assert.equal((await before.boundingBox())?.y, (await after.boundingBox())?.y);
    assert.match(
      await section.locator("dl").innerText(),
      /node-c\s+PodDisruptionBudget db allows no eviction/,
    );
    assert.match(
      await section.locator("dl").innerText(),
      /node-d\s+Pod default\/report-1 has the annotation/,
    );
    await assertAccessibleInBothThemes(playground.page, ".consolidation");

    await playground.retype("maxUnavailable: 0", "maxUnavailable: 1");
    await section.scrollIntoViewIfNeeded();
    await section.locator("dl", { hasNotText: "PodDisruptionBudget" }).waitFor();
  },
  { text: RUNNING },
);

test("the package packs by price and previews consolidation", async () => {
  const { summary, packing } = await dryfit.plan(LOOSE, { packing: "cheapest" });
  assert.deepEqual([summary.hourlyCost, packing?.karpenter.hourlyCost], [0.535, 0.856]);
  const preview = await dryfit.consolidate(RUNNING, { at: new Date("2026-03-02T12:00:00Z") });
  assert.deepEqual(
    preview.actions.map(({ method, nodes }) => [method, nodes]),
    [["multi-node", ["node-a", "node-b"]]],
  );
  await assert.rejects(dryfit.consolidate(RUNNING, { at: "noon" }), /"noon" is not a time/);
});

pageTest(
  "the full engine is fetched only when it is needed, and typing does not wait for it",
  async (playground) => {
    const { page } = playground;
    assert.deepEqual(
      playground.requests.filter((url) => url.includes("/full/")),
      [],
    );
    let arrive = () => {};
    const arrival = new Promise<void>((resolve) => {
      arrive = resolve;
    });
    await page.route("**/full/dryfit.wasm", (route) => arrival.then(() => route.continue()));
    const asked = page.waitForRequest("**/full/dryfit.wasm");
    await page.getByRole("button", { name: "Could it cost less?" }).click();
    await asked;
    await playground.startPaste(LOOSE.replace("replicas: 5", "replicas: 1"));
    await page.locator(".verdict", { hasText: "$0.107" }).waitFor();
    arrive();
    await page.locator(".packing").getByText("found no packing that costs less").waitFor();
  },
  { text: LOOSE },
);
