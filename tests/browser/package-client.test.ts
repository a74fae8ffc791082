// The worker's client, in Chromium: lanes, cancelling, and the requests beside plan and explain.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { build } from "esbuild";
import type { JSHandle, Page } from "playwright-core";
import type { Client } from "../../wasm-pkg/ts/client.ts";
import type { Request } from "../../wasm-pkg/ts/protocol.ts";
import type { Vocabulary } from "../../wasm-pkg/ts/types.ts";
import { hostTest } from "./embed-host.ts";
import { documents, POOL, WEB } from "./manifests.ts";

const SOURCES = [{ name: "input.yaml", text: documents(POOL, WEB) }];
const PLAN: Request = { sources: SOURCES, options: {}, report: { kind: "plan" } };

function clientTest(name: string, body: (client: JSHandle<Client>, page: Page) => Promise<void>): void {
  hostTest(name, async (host) => {
    const entryPoints = ["wasm-pkg/ts/client.ts"];
    const { outputFiles } = await build({ entryPoints, bundle: true, globalName: "bundle", write: false });
    await host.open("", "");
    const start = `new bundle.Client(new URL("${host.site}engine/worker.js"))`;
    await body(await host.page.evaluateHandle<Client>(`${outputFiles[0]?.text}; ${start}`), host.page);
  });
}

/** Sends them all at once. A displaced one gives null. */
async function ask(client: JSHandle<Client>, ...requests: Request[]) {
  const replies = await client.evaluate(
    (client, requests) => Promise.all(requests.map((request) => client.ask(request))),
    requests,
  );
  return replies.map((json) => JSON.parse(json ?? "null"));
}

clientTest("a request displaces only those of its own lane", async (client) => {
  const secret = [{ name: "web.yaml", text: `${WEB}          env: [{name: TOKEN, value: hunter2}]\n` }];
  const slip = [{ name: "a.yaml", text: documents(POOL.replace("on-demand", "ondemand"), WEB) }];
  const [old, plan, exported, fixed] = await ask(
    client,
    PLAN,
    { ...PLAN, options: { scale: { "default/web": 2 } } },
    { sources: secret, options: {}, report: { kind: "export" } },
    { sources: slip, options: {}, report: { kind: "fix" } },
  );
  assert.equal(old, null);
  assert.equal(plan.summary.scheduled, 2);
  assert.match(exported.text, /cpu: 2300m/);
  assert.doesNotMatch(exported.text, /hunter2/);
  assert.deepEqual(fixed.texts, [documents(POOL, WEB)]);
});

clientTest("a snapshot's text serves as the catalog, and as a vocabulary", async (client) => {
  const catalog = readFileSync("catalog-snapshots/us-west-2.txt", "utf8");
  const empty = { sources: [], options: {}, catalog };
  const [summary, words] = await ask(
    client,
    { ...empty, report: { kind: "catalog" } },
    { ...empty, report: { kind: "vocabulary" } },
  );
  const { kinds, labels, resources } = words as Vocabulary;
  const values = (key: string) => labels.find((label) => label.key.endsWith(key))?.values ?? [];
  assert.deepEqual(summary, { region: "us-west-2", currency: "USD", types: values("/instance-type").length });
  assert.deepEqual(values("/capacity-type"), ["on-demand", "spot"]);
  assert.deepEqual(values("/instance-cpu").slice(0, 4), ["1", "2", "4", "8"]);
  assert.ok(values("/zone").includes("us-west-2-lax-1a"));
  assert.ok(resources.includes("nvidia.com/gpu") && !resources.includes("pods"));

  const fields = (version: string, path: string) =>
    kinds.find(({ kind, apiVersion }) => kind === "NodePool" && apiVersion.endsWith(version))?.fields[path];
  assert.ok(fields("/v1", "spec.template.spec.requirements.*")?.includes("minValues"));
  assert.equal(fields("/v1", "spec.template.spec")?.includes("kubelet"), false);
  assert.equal(fields("/v1beta1", "spec.template.spec")?.includes("kubelet"), true);

  await assert.rejects(ask(client, { ...PLAN, catalog: "kind: Pod" }), /not a catalog snapshot/);
});

clientTest("cancelling ends a stuck run, and the next worker starts offline", async (client, page) => {
  await ask(client, PLAN);
  const [stuck] = page.workers();
  assert.ok(stuck);
  // Text that is not ASCII reaches the engine through this method.
  await stuck.evaluate("TextEncoder.prototype.encodeInto = () => { for (;;); }; undefined");
  await page.context().setOffline(true);
  const [cancelled, other] = await client.evaluate((client, plan) => {
    const replies = [client.ask({ ...plan, sources: [{ name: "é", text: "" }] }), client.ask(plan, "other")];
    client.cancel("answer");
    return Promise.all(replies);
  }, PLAN);
  assert.equal(cancelled, undefined);
  assert.equal(JSON.parse(other ?? "").summary.scheduled, 4);
});
