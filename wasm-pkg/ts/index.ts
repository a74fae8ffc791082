// The package's API, for browsers and Node.js. It runs on the calling thread.

import type { Simulation } from "../generated/dryfit.js";
import { type RunOptions, simulate } from "./engine.ts";
import type { Manifests, Query, Report } from "./types.ts";

export type { Catalog } from "../generated/dryfit.js";
export { loadCatalog, parseCatalog, type RunOptions, regions } from "./engine.ts";
export type * from "./types.ts";

/** The nodes that the manifests would get, as `dryfit plan` gives them. */
export function plan(manifests: Manifests, options: RunOptions = {}): Promise<Report> {
  return report(manifests, options, (simulation) => simulation.plan());
}

/** Every reason that each instance type was rejected, as `dryfit explain` gives them. */
export function explain(manifests: Manifests, options: RunOptions & Query = {}): Promise<Report> {
  const { workload, pool, ...rest } = options;
  return report(manifests, rest, (simulation) => simulation.explain(JSON.stringify({ workload, pool })));
}

/** The instance types that the pools allow, as `dryfit types` gives them. */
export function types(manifests: Manifests = [], options: RunOptions = {}): Promise<Report> {
  return report(manifests, options, (simulation) => simulation.types());
}

async function report(
  manifests: Manifests,
  options: RunOptions,
  write: (simulation: Simulation) => string,
): Promise<Report> {
  const simulation = await simulate(manifests, options);
  try {
    return JSON.parse(write(simulation));
  } finally {
    simulation.free();
  }
}
