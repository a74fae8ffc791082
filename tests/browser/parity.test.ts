// The same input gives the same JSON from WebAssembly and from the native command line.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import type { Options } from "../../wasm-pkg/ts/types.ts";
import { dryfit } from "./package.ts";

const root = fileURLToPath(new URL("../..", import.meta.url));
const binary = resolve(root, process.env.DRYFIT_BIN ?? "target/debug/dryfit");

/** Throws on a flag that it does not know, so that none is left out of the comparison. */
function toOptions(args: string[]): Options {
  const { values } = parseArgs({
    args,
    options: {
      region: { type: "string" },
      "karpenter-version": { type: "string" },
      corrected: { type: "boolean" },
    },
  });
  return {
    region: values.region,
    karpenterVersion: values["karpenter-version"],
    corrected: values.corrected,
  };
}

/** Reports run to megabytes, so a failure shows only where they part. */
function assertSameText(wasm: string, native: string, command: string): void {
  if (wasm === native) return;
  let at = 0;
  while (wasm[at] === native[at]) at++;
  const around = (text: string) => text.slice(Math.max(0, at - 200), at + 200);
  assert.fail(`${command} differs\n  wasm: ${around(wasm)}\nnative: ${around(native)}`);
}

async function compare(file: string, args: string[]): Promise<void> {
  const sources = [{ name: basename(file), text: readFileSync(file, "utf8") }];
  for (const command of ["plan", "explain", "types"] as const) {
    const native = spawnSync(binary, [command, basename(file), ...args, "-o", "json"], {
      cwd: dirname(file),
      encoding: "utf8",
      maxBuffer: 1 << 30,
    });
    assert.ifError(native.error);
    assert.ok(native.stdout, `dryfit ${command} printed no report: ${native.stderr}`);
    const wasm = await dryfit[command](sources, toOptions(args));
    assertSameText(JSON.stringify(wasm), JSON.stringify(JSON.parse(native.stdout)), command);
  }
}

test("parity on the playground's example", () => compare(join(root, "web/examples/shop.yaml"), []));

const cases = join(root, "tests/cases");
for (const entry of readdirSync(cases, { withFileTypes: true })) {
  if (!entry.isDirectory()) continue;
  test(`parity on ${entry.name}`, () => {
    const { args = [] } = JSON.parse(readFileSync(join(cases, entry.name, "case.json"), "utf8"));
    return compare(join(cases, entry.name, "input.yaml"), args);
  });
}

test("parity on the deepest nesting that is allowed, and past it", async () => {
  const folder = mkdtempSync(join(tmpdir(), "dryfit-deep-"));
  const nested = (depth: number) => `${"{a: [".repeat(depth / 2)}1${"]}".repeat(depth / 2)}`;
  const pod = (depth: number) =>
    `{apiVersion: v1, kind: Pod, metadata: {name: d${depth}}, spec: {containers: [{name: a}], b: ${nested(depth)}}}`;
  const text = [124, 400].map(pod).join("\n---\n");
  assert.equal((await dryfit.plan(text)).summary.scheduled, 1);
  writeFileSync(join(folder, "deep.yaml"), text);
  await compare(join(folder, "deep.yaml"), []).finally(() => rmSync(folder, { recursive: true }));
});
