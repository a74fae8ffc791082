// Runs the engine off the page's thread.

import type { Simulation } from "../generated/dryfit.js";
import { ready, simulate } from "./engine.ts";
import type { Reply, Request } from "./protocol.ts";

/** Kept so that explaining a plan does not run it again. */
let last: { key: string; simulation: Simulation } | undefined;

async function answer({ sources, options, report }: Request): Promise<string> {
  const key = JSON.stringify([sources, options]);
  if (last?.key !== key) {
    last?.simulation.free();
    last = undefined;
    last = { key, simulation: await simulate(sources, options) };
  }
  switch (report.kind) {
    case "plan":
      return last.simulation.plan();
    case "explain":
      return last.simulation.explain(JSON.stringify(report.query));
    case "types":
      return last.simulation.types();
  }
}

function reply(message: Reply): void {
  self.postMessage(message);
}

self.addEventListener("message", async ({ data }: MessageEvent<Request>) => {
  try {
    await ready();
    reply({ kind: "started" });
    reply({ kind: "report", json: await answer(data) });
  } catch (error) {
    // A panic traps, and a stack overflow is a RangeError; the engine's own refusals are plain Errors.
    const refused = error instanceof Error && error.name === "Error";
    reply(refused ? { kind: "error", message: error.message } : { kind: "crash", message: String(error) });
  }
});
