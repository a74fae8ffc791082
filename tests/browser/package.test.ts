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

test("explain shows a named type in detail", async () => {
  const { workloads } = await dryfit.explain(FILES, { types: ["m5.large"] });
  assert.deepEqual(
    workloads[0]?.pools[0]?.types.map(({ name }) => name),
    ["m5.large"],
  );
  assert.match(JSON.stringify(workloads), /"offerings":\[\{"zone":"eu-west-1a"/);
});

test("options that are no object are refused in plain words", async () => {
  for (const call of [dryfit.plan, dryfit.explain, dryfit.types, dryfit.fix]) {
    await assert.rejects(call(FILES, JSON.parse("null")), /^TypeError: options should be an object/);
  }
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

test("fix mends each file, and makes an assumption only when told to", async () => {
  const fixed = await dryfit.fix([
    { name: "pool.yaml", text: POOL.replace("on-demand", "ondemand") },
    ...FILES.slice(1),
  ]);
  assert.deepEqual(fixed.texts, [POOL, WEB]);
  assert.equal(fixed.plan.summary.pending, 0);

  const stranded = [
    {
      name: "web.yaml",
      text: WEB.replace(
        "      containers:",
        "      nodeSelector: {topology.kubernetes.io/zone: eu-west-1c}\n$&",
      ),
    },
    ...FILES.slice(0, 1),
  ];
  const assumptions = async (assume: boolean) =>
    (await dryfit.fix(stranded, { assume, readOnly: ["web.yaml"] })).applied.flatMap(
      ({ fix }) => fix.assumes,
    );
  assert.deepEqual(await assumptions(false), []);
  assert.match((await assumptions(true)).join(), /subnet in eu-west-1c/);
});

test("diff compares two inputs, and plans an empty one in the other's region", async () => {
  const slip = [{ name: "pool.yaml", text: POOL.replace("on-demand", "ondemand") }, ...FILES.slice(1)];
  const { worse, workloads } = await dryfit.diff(FILES, slip);
  assert.deepEqual([worse, workloads[0]?.newlyPending], [true, 4]);
  for (const diff of [await dryfit.diff([], FILES), await dryfit.diff(FILES, [])]) {
    assert.deepEqual([diff.old.region, diff.new.region], ["eu-west-1", "eu-west-1"]);
  }
});

test("diff refuses a side that holds text but no manifest", async () => {
  const failed = [{ name: "helm.txt", text: "Error: template: web.yaml:12: nil pointer" }];
  await assert.rejects(dryfit.diff(FILES, failed), /helm\.txt holds text but no manifest/);
  await assert.rejects(dryfit.diff(failed, FILES), /helm\.txt holds text but no manifest/);
  assert.equal((await dryfit.diff(FILES, "---\n# Source: web.yaml\n")).new.summary.pods, 0);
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
    [() => dryfit.diff(FILES, JSON.parse("42")), /should be a string, or an array/],
    [() => dryfit.diff([], FILES, { scale: { "default/web": 2 } }), /default\/web/],
    [() => dryfit.explain(FILES, { workload: "absent" }), /absent/],
    [() => dryfit.fix(FILES, JSON.parse('{"assume": "no"}')), /assume should be true or false/],
    [() => dryfit.plan(FILES, JSON.parse('{"catalog": "us-west-2"}')), /should come from loadCatalog/],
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
