// The WebAssembly half of `cargo xtask bench speed`; `engine/examples/time_pass.rs` is its twin.
//
// `time-pass.ts solve|answer MANIFESTS SNAPSHOT RUNS` prints a line of JSON for each run.

import { readFileSync } from "node:fs";
import { Catalog, FirstPass, Input, initSync } from "./generated/dryfit.js";

/** After three runs, no other starts this many milliseconds in. */
const PATIENCE = 4000;

const [what, manifests, snapshot, runs] = process.argv.slice(2);
if (!manifests || !snapshot || !runs)
  throw new Error("usage: time-pass.ts solve|answer MANIFESTS SNAPSHOT RUNS");

const { memory } = initSync({ module: readFileSync(new URL("generated/dryfit_bg.wasm", import.meta.url)) });
const text = readFileSync(manifests, "utf8");
const catalog = new Catalog(readFileSync(snapshot, "utf8"));
const read = () => new Input(["input.yaml"], [text], "default", "{}");

function timed<T>(work: () => T): [T, number] {
  const start = performance.now();
  return [work(), (performance.now() - start) / 1000];
}

/** Each run loads afresh, since a pass leaves indexes behind that would speed the next. */
function solve(input: Input): object {
  const [pass, load] = timed(() => new FirstPass(input, catalog));
  const [[placed, claims], seconds] = timed(() => pass.solve());
  pass.free();
  return { seconds, load, placed, claims };
}

function answer(): object {
  const [, seconds] = timed(() => {
    const simulation = read().simulate(catalog);
    simulation.plan();
    simulation.free();
  });
  return { seconds };
}

const parsed = what === "solve" ? read() : undefined;
const start = performance.now();
for (let run = 0; run < Number(runs) && (run < 3 || performance.now() - start < PATIENCE); run++) {
  console.log(JSON.stringify({ ...(parsed ? solve(parsed) : answer()), peak: memory.buffer.byteLength }));
}
