// The package's API, for browsers and Node.js. It runs on the calling thread.

import type { Simulation } from "../generated/dryfit.js";
import { needsFull } from "./builds.ts";
import { handOut, parsedIn } from "./catalogs.ts";
import { compare } from "./diff.ts";
import type { Engine } from "./engine.ts";
import { engineFor } from "./packed.ts";
import type { Request } from "./protocol.ts";
import type {
  Catalog,
  Consolidation,
  Diff,
  Explanation,
  Fixed,
  Manifests,
  Options,
  Plan,
  Query,
  Region,
  TypeList,
} from "./types.ts";

export type { Reply as WorkerReply, Request as WorkerRequest } from "./protocol.ts";
export type * from "./types.ts";

export interface RunOptions extends Options {
  /** Used in place of the region's shipped snapshot. */
  catalog?: Catalog;
}

export interface FixOptions extends RunOptions {
  /** Also applies fixes that rest on something outside the input. */
  assume?: boolean;
}

export interface ConsolidateOptions extends RunOptions {
  /** The time that budgets, `consolidateAfter` and expiry go by; a string is in RFC 3339. Now, by default. */
  at?: Date | string;
}

const shipped = new Map<string, Catalog>();

/** The nodes that the manifests would get, as `dryfit plan` gives them. */
export function plan(manifests: Manifests, options: RunOptions = {}): Promise<Plan> {
  return report("plan", manifests, options, (simulation) => simulation.plan());
}

/** Every reason that each instance type was rejected, as `dryfit explain` gives them. */
export async function explain(manifests: Manifests, options: RunOptions & Query = {}): Promise<Explanation> {
  const { workload, pool, types, ...rest } = checked(options);
  const query = JSON.stringify({ workload, pool, types });
  return report("explain", manifests, rest, (simulation) => simulation.explain(query));
}

/** The instance types that the pools allow, as `dryfit types` gives them. */
export function types(manifests: Manifests = [], options: RunOptions = {}): Promise<TypeList> {
  return report("types", manifests, options, (simulation) => simulation.types());
}

/** What consolidation would do and why the other nodes stay, as `dryfit consolidate` gives it. */
export async function consolidate(
  manifests: Manifests,
  options: ConsolidateOptions = {},
): Promise<Consolidation> {
  const { at = new Date(), ...rest } = checked(options);
  const time = at instanceof Date ? at.toISOString() : at;
  if (typeof time !== "string") throw new TypeError("at should be a Date or a string");
  return report("consolidate", manifests, rest, (simulation) => simulation.consolidate(time));
}

/** The manifests with the best verified fixes applied, as by `dryfit fix`, and the plan for them. */
export async function fix(manifests: Manifests, options: FixOptions = {}): Promise<Fixed> {
  const { assume = false, ...rest } = checked(options);
  if (typeof assume !== "boolean") throw new TypeError("assume should be true or false");
  const [input, catalog] = await read(engineFor(true), manifests, rest);
  return JSON.parse(input.fix(catalog, assume));
}

/** What going from `before` to `after` does to pods, pools, nodes and price, as `dryfit diff` gives it. */
export async function diff(before: Manifests, after: Manifests, options: RunOptions = {}): Promise<Diff> {
  const side = (manifests: Manifests) => () => read(engineFor(true), manifests, checked(options));
  return JSON.parse(await compare(side(before), side(after)));
}

/** The regions that have a snapshot. */
export function regions(): Promise<Region[]> {
  return engineFor(false).regions();
}

/** Loads the shipped snapshot of one region, once. */
export async function loadCatalog(region: string): Promise<Catalog> {
  const catalog = shipped.get(region) ?? (await handOut(engineFor(false), (it) => it.loadCatalog(region)));
  shipped.set(region, catalog);
  return catalog;
}

/** Reads the text of a snapshot. */
export function parseCatalog(snapshot: string): Promise<Catalog> {
  return handOut(engineFor(false), (it) => it.parseCatalog(snapshot));
}

function checked<T>(options: T): T {
  if (typeof options !== "object" || !options) throw new TypeError("options should be an object");
  return options;
}

async function read(engine: Engine, manifests: Manifests, all: RunOptions): ReturnType<Engine["read"]> {
  const { catalog, ...options } = all;
  return engine.read(manifests, options, catalog === undefined ? undefined : await parsedIn(engine, catalog));
}

async function report<T>(
  kind: Request["report"]["kind"],
  manifests: Manifests,
  options: RunOptions,
  write: (simulation: Simulation) => string,
): Promise<T> {
  const [input, catalog] = await read(engineFor(needsFull(kind, checked(options))), manifests, options);
  const simulation = input.simulate(catalog);
  try {
    return JSON.parse(write(simulation));
  } finally {
    simulation.free();
  }
}
