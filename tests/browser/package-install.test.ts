// The packed tarball, installed in an empty folder and used as its README says.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import type { Browser } from "playwright-core";
import { build, createServer, type InlineConfig, preview } from "vite";
import { documents, POOL, WEB } from "./manifests.ts";
import { browserTest } from "./playground.ts";

const workspace = fileURLToPath(new URL("../..", import.meta.url));
const app = realpathSync(mkdtempSync(join(tmpdir(), "dryfit-app-")));
const installed = join(app, "node_modules/dryfit");
const loopback = { host: "127.0.0.1", port: 0 };
const vite: InlineConfig = { root: app, configFile: false, logLevel: "error", worker: { format: "es" } };

function run(program: string, ...args: string[]): string {
  return execFileSync(program, args, { cwd: app, encoding: "utf8" });
}

before(() => {
  writeFileSync(join(app, "package.json"), '{ "type": "module" }');
  const tarball = run("npm", "pack", "--silent", join(workspace, "wasm-pkg")).trim();
  run("npm", "install", "--offline", "--no-audit", "--no-fund", "--no-update-notifier", tarball);
  cpSync(new URL("package-app", import.meta.url), app, { recursive: true });
  cpSync(join(workspace, "catalog-snapshots/eu-west-1.txt"), join(app, "own.txt"));
  writeFileSync(join(app, "input.yaml"), documents(POOL, WEB));
});
after(() => rmSync(app, { recursive: true }));

test("the README's example plans in Node.js", () => {
  assert.deepEqual(readdirSync(installed).sort(), ["LICENSE", "NOTICE", "README.md", "dist", "package.json"]);
  const [, example = ""] = readFileSync(join(installed, "README.md"), "utf8").split(/```(?:js)?/);
  const output = run(process.execPath, "--input-type=module", "--eval", example);
  assert.match(output, /^\w+\.xlarge us-west-2[a-d] 0\.\d+\nnote Assumed/);
});

test("Node.js needs only the full engine", () => {
  const copy = join(app, "without-compact");
  cpSync(join(installed, "dist"), copy, { recursive: true });
  const compact = readdirSync(join(copy, "chunks")).filter((name) => name.startsWith("compact"));
  assert.equal(compact.length, 2);
  for (const name of compact) rmSync(join(copy, "chunks", name));
  const script = 'import { types } from "./without-compact/index.js"; console.log((await types()).region)';
  assert.equal(run(process.execPath, "--input-type=module", "--eval", script), "us-east-1\n");
});

test("the licences of the libraries inside come with it", () => {
  const text = readFileSync(join(installed, "dist/THIRD-PARTY.txt"), "utf8");
  for (const part of [/^granit-parser \d/m, /^hashbrown \d/m, /Permission is hereby granted/])
    assert.match(text, part);
});

test("a caller's types are checked against the engine's", () => {
  const caller = `import { explain, fix, loadCatalog, type Plan, plan, types, type WorkerRequest } from "dryfit";
    const report: Plan = await plan("", { fixes: "none", catalog: await loadCatalog("us-west-2") });
    export const cost: number = report.summary.hourlyCost;
    export const why: string | undefined = (await explain("", { pool: "a" })).workloads[0]?.pools[0]?.name;
    export const texts: string[] = (await fix([{ name: "a", text: "" }], { assume: true })).texts;
    export const request: WorkerRequest = { sources: [], options: {}, report: { kind: "types" } };
    await plan("", { corected: true });
    export const zone: string = report.nodes[0].zone;
    (await types()).types[0].offerings[0].capacityType === "ondemand";`;
  writeFileSync(join(app, "caller.ts"), caller);
  const tsc = [join(workspace, "node_modules/typescript/bin/tsc"), "--strict", "--noEmit", "caller.ts"];
  // With neither the DOM's types nor Node's, and with the package's own files checked too.
  const flags = ["--module", "nodenext", "--lib", "es2022", "--skipLibCheck", "false"];
  const { stdout } = spawnSync(process.execPath, [...tsc, ...flags], { cwd: app, encoding: "utf8" });
  const faults = [...stdout.matchAll(/^(\S+)\((\d+),/gm)].map(([, file, line]) => `${file}:${line}`);
  assert.deepEqual(faults, ["caller.ts:7", "caller.ts:8", "caller.ts:9"], stdout);
});

/** The engines among these requests, by the names of their chunks. */
function engines(requests: string[]): string[] {
  return [...new Set(requests.flatMap((request) => /\b(compact|dryfit)_bg-/.exec(request)?.[1] ?? []))];
}

/** Gives what the page asked for until its first answer. */
async function assertPlans(browser: Browser, url: string | undefined): Promise<string[]> {
  assert.ok(url);
  const [page, requests] = [await browser.newPage(), [] as string[]];
  try {
    page.context().on("request", (request) => requests.push(request.url()));
    // By line, since the dev server reloads the page once it has found the worker's import.
    const steps = new Map<string, string[]>();
    await page.exposeFunction("say", (line: string) => void steps.set(line, [...requests]));
    const thrown = new Promise((_, reject) => page.on("pageerror", reject));
    await page.goto(url, { timeout: 120_000 });
    await Promise.race([thrown, page.getByText("Done").waitFor({ timeout: 120_000 })]);
    assert.deepEqual(
      [...steps].map(([line, sofar]) => [line, ...engines(sofar)]),
      [
        ["page: 4 pods on m5.2xlarge", "compact"],
        ["worker: 4 pods on m5.2xlarge", "compact"],
        ["page, fixed: 4 pods on m5.2xlarge", "compact", "dryfit"],
        ["page, cheapest: 4 pods on m5.xlarge", "compact", "dryfit"],
        ["worker: consolidated in eu-west-1", "compact", "dryfit"],
      ],
    );
    const regions = requests.flatMap(
      (request) => /\b[a-z]{2}-[a-z]+-\d/.exec(request.slice(url.length)) ?? [],
    );
    assert.deepEqual([...new Set(regions)], ["eu-west-1"]);
    return [...steps.values()][0] ?? [];
  } finally {
    await page.close();
  }
}

browserTest("a built Vite app plans, and downloads only what it needs", async (browser) => {
  await build(vite);
  const server = await preview({ ...vite, preview: loopback });
  try {
    const first = await assertPlans(browser, server.resolvedUrls?.local[0]);
    const engine = first.find((url) => url.includes("compact_bg")) ?? "";
    assert.ok(gzipSync(await (await fetch(engine)).arrayBuffer(), { level: 9 }).length < 600_000);
  } finally {
    await server.close();
  }
});

browserTest("so does Vite's dev server, which pre-bundles the package", async (browser) => {
  const server = await (await createServer({ ...vite, server: { ...loopback, watch: null } })).listen();
  try {
    const requests = await assertPlans(browser, server.resolvedUrls?.local[0]);
    assert.ok(requests.some((request) => request.includes("/.vite/deps/dryfit.js")));
  } finally {
    await server.close();
  }
});
