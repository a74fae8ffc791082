// The npm package's API, in Node.js.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import type { Report } from "../../wasm-pkg/ts/types.ts";
import { POOL, WEB } from "./manifests.ts";
import { dryfit } from "./package.ts";

const FILES = [
  { name: "pool.yaml", text: POOL },
  { name: "web.yaml", text: WEB },
];

test("several files are planned together, and keep their names", async () => {
  const plan = await dryfit.plan(FILES);
  assert.equal(plan.region, "eu-west-1");
  assert.match(JSON.stringify(plan.workloads), /"scheduled":4.*"file":"web.yaml"/);
});

test("a fix's edits are byte offsets that mend the text", async () => {
  const text = `# é 🚀\n${POOL.replace("on-demand", "ondemand")}---\n${WEB}`;
  const [fix] = (await dryfit.plan(text)).findings.flatMap(({ fixes }) => fixes);
  assert.ok(fix?.verified);
  let bytes = Buffer.from(text);
  for (const { start, end, text } of fix.edits.toReversed()) {
    bytes = Buffer.concat([bytes.subarray(0, start), Buffer.from(text), bytes.subarray(end)]);
  }
  assert.equal(bytes.toString(), text.replace("ondemand", "on-demand"));
  const unfixed = await dryfit.plan(text, { fixes: "none" });
  assert.ok(unfixed.findings.every(({ fixes }) => fixes.length === 0));
});

test("the namespace and the allowed codes are options", async () => {
  const codes = ({ findings }: Report) => findings.map(({ code }) => code);
  const plan = await dryfit.plan(FILES, { namespace: "shop", allow: ["assumptions"] });
  assert.match(JSON.stringify(plan.workloads), /"id":"shop\/web"/);
  assert.ok(!codes(plan).includes("assumptions"));
  assert.ok(codes(await dryfit.plan(FILES)).includes("assumptions"));
});

test("a caller's own snapshot replaces the shipped one", async () => {
  const snapshot = await readFile(new URL("../../catalog-snapshots/ca-west-1.txt", import.meta.url), "utf8");
  const types = await dryfit.types([], { catalog: await dryfit.parseCatalog(snapshot) });
  assert.equal(types.region, "ca-west-1");
});

test("a wrong call is an Error that names the fault, and the next call works", async () => {
  const calls: [() => Promise<unknown>, RegExp][] = [
    [() => dryfit.plan(FILES, { region: "mars-1" }), /unknown region "mars-1"/],
    [() => dryfit.plan(FILES, { karpenterVersion: "newest" }), /newest/],
    [() => dryfit.plan(FILES, JSON.parse('{"corected": true}')), /unknown field `corected`/],
    [() => dryfit.plan(JSON.parse("[42]")), /should be a string, or an array/],
    [() => dryfit.explain(FILES, { workload: "absent" }), /absent/],
    [() => dryfit.parseCatalog("kind: Pod"), /line 1: not a catalog snapshot/],
  ];
  for (const [call, message] of calls) {
    await assert.rejects(call, (error) => {
      assert.ok(error instanceof Error);
      assert.match(error.message, message);
      return true;
    });
  }
  assert.equal((await dryfit.plan(FILES)).region, "eu-west-1");
});
