// Bad input, a slow or crashed worker and a failed download.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import type { Worker } from "playwright-core";
import { documents, lineOf, POOL, SPREAD, WEB } from "./manifests.ts";
import { type Playground, pageTest } from "./playground.ts";

function worker({ page }: Playground): Worker {
  const [worker] = page.workers();
  assert.ok(worker, "the engine runs in a worker");
  return worker;
}

pageTest("broken YAML gives file, line and cause, and the rest is planned", async (playground) => {
  const text = documents(POOL, "kind: Pod\nmetadata:\n  name: broken: pod\n", WEB);
  await playground.paste(text);
  assert.match(await playground.verdict(), /All 4 pods are scheduled, but the input has 1 error/);

  const line = lineOf(text, "broken");
  const finding = playground.page.locator(".finding.error");
  assert.match(await finding.innerText(), /mapping values are not allowed/);
  await finding.getByRole("button", { name: `input.yaml:${line}` }).click();
  assert.equal(await playground.selectedLine(), line);
  assert.equal(
    await playground.page.locator(".cm-line:has(.cm-lintRange-error, .cm-lintPoint-error)").innerText(),
    "  name: broken: pod",
  );
});

pageTest("a wrong type and an unknown region are findings at their lines", async (playground) => {
  for (const [text, culprit] of [
    [SPREAD.replace("replicas: 4", "replicas: several"), "several"],
    [documents("apiVersion: dryfit/v1\nkind: Scenario\nspec:\n  region: mars-1\n", SPREAD), "mars-1"],
  ] as const) {
    await playground.paste(text);
    const finding = playground.page.locator(".finding", { hasText: culprit }).first();
    assert.match(await finding.innerText(), new RegExp(`input.yaml:${lineOf(text, culprit)}\\b`));
  }
});

pageTest(
  "a verdict that a log contradicts is not shown as a success",
  async (playground) => {
    assert.match(await playground.verdict(), /^\?.*scheduled here, but the log says otherwise/s);
    assert.match(
      await playground.page.locator(".finding").first().innerText(),
      /^(Warning|Error).*log-disagrees/s,
    );
  },
  { text: readFileSync(new URL("../../docs/demos/log-disagrees.yaml", import.meta.url), "utf8") },
);

pageTest("every half-typed manifest gets an answer", async (playground) => {
  const { page } = playground;
  await page.getByRole("button", { name: "Clear" }).click();
  await playground.settle();
  assert.match(await playground.verdict(), /No pods to schedule.*No workload was read/s);

  for (const piece of SPREAD.match(/.{1,7}/gs) ?? []) {
    await playground.insert(piece);
    await playground.settle();
    assert.deepEqual(await page.locator(".failure").allInnerTexts(), [], `after ${JSON.stringify(piece)}`);
  }
  assert.match(await playground.verdict(), /All 4 pods are scheduled/);
});

pageTest("markup in a name stays text", async (playground) => {
  const markup = "<img src=x onerror=alert(1)><marquee>";
  await playground.paste(
    SPREAD.replace("  name: web", `  name: "${markup}"`).replace("[m5]", `[m5, "${markup}"]`),
  );
  assert.ok((await playground.page.locator(".report").innerText()).includes(markup));
  assert.equal(await playground.page.locator("main").locator("img[src=x], marquee").count(), 0);
});

pageTest("an answer is marked stale until the next one, and a stuck run gives way", async (playground) => {
  const { page } = playground;
  // Text reaches the engine through this method, so the next run never ends.
  await worker(playground).evaluate("TextEncoder.prototype.encodeInto = () => { for (;;); }; undefined");
  await playground.startPaste(`# é\n${SPREAD}`);
  await page.getByText("Planning…").waitFor();
  assert.equal(await page.locator(".answer").getAttribute("aria-busy"), "true");

  await playground.paste(SPREAD.replace("replicas: 4", "replicas: 8"));
  assert.match(await playground.verdict(), /All 8 pods are scheduled/);
});

pageTest("a crash is reported, the text is kept, and the worker restarts", async (playground) => {
  await worker(playground).evaluate(
    "TextEncoder.prototype.encodeInto = () => { throw new WebAssembly.RuntimeError('unreachable'); }; undefined",
  );
  const text = `# é\n${SPREAD}`;
  await playground.paste(text);
  assert.match(await playground.verdict(), /engine crashed.*unreachable/s);
  assert.equal(await playground.page.locator(".node").count(), 0);
  assert.equal(await playground.text(), text);

  await playground.page.getByRole("button", { name: "Try again" }).click();
  await playground.settle();
  assert.match(await playground.verdict(), /All 4 pods are scheduled/);
});

pageTest("a catalog that fails to load is reported, and asked for again", async (playground) => {
  const context = playground.page.context();
  await context.route("**/eu-west-1.txt", (route) => route.fulfill({ status: 503 }));
  await playground.paste(SPREAD);
  assert.match(await playground.verdict(), /could not load catalogs\/eu-west-1.txt: HTTP 503/);

  await context.unrouteAll();
  playground.errors.length = 0;
  await playground.page.getByRole("button", { name: "Try again" }).click();
  await playground.settle();
  assert.match(await playground.verdict(), /All 4 pods are scheduled/);
});

pageTest(
  "a long run can be cancelled, and asked for again",
  async (playground) => {
    const { page } = playground;
    const stuck = worker(playground);
    await stuck.evaluate("TextEncoder.prototype.encodeInto = () => { for (;;); }; undefined");
    const text = `# é\n${SPREAD}`;
    await playground.startPaste(text);
    await Promise.all([stuck.waitForEvent("close"), page.getByRole("button", { name: "Cancel" }).click()]);
    await playground.settle();
    assert.match(await playground.verdict(), /cancelled/);
    assert.equal(await playground.text(), text);

    await page.getByRole("button", { name: "Try again" }).click();
    await playground.settle();
    assert.match(await playground.verdict(), /All 4 pods are scheduled/);
  },
  { text: POOL },
);
