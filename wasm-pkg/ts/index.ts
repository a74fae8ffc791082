// The package's API, for browsers and Node.js. It runs on the calling thread.

import type { Simulation, Catalog as WasmCatalog } from "../generated/dryfit.js";
import { Engine } from "./engine.ts";
import { packed } from "./packed.ts";
import type {
  Consolidation,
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

/** What EC2 sells in one region. It comes from `loadCatalog` or `parseCatalog`. */
export interface Catalog {
  readonly region: string;
  /** The ISO 4217 code of its prices. */
  readonly currency: string;
  readonly typeCount: number;
}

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

const engine = new Engine(packed);

/** The nodes that the manifests would get, as `dryfit plan` gives them. */
export function plan(manifests: Manifests, options: RunOptions = {}): Promise<Plan> {
  return report(manifests, options, (simulation) => simulation.plan());
}

/** Every reason that each instance type was rejected, as `dryfit explain` gives them. */
export async function explain(manifests: Manifests, options: RunOptions & Query = {}): Promise<Explanation> {
  const { workload, pool, types, ...rest } = checked(options);
  const query = JSON.stringify({ workload, pool, types });
  return report(manifests, rest, (simulation) => simulation.explain(query));
}

/** The instance types that the pools allow, as `dryfit types` gives them. */
export function types(manifests: Manifests = [], options: RunOptions = {}): Promise<TypeList> {
  return report(manifests, options, (simulation) => simulation.types());
}

/** What consolidation would do and why the other nodes stay, as `dryfit consolidate` gives it. */
export async function consolidate(
  manifests: Manifests,
  options: ConsolidateOptions = {},
): Promise<Consolidation> {
  const { at = new Date(), ...rest } = checked(options);
  const time = at instanceof Date ? at.toISOString() : at;
  if (typeof time !== "string") throw new TypeError("at should be a Date or a string");
  return report(manifests, rest, (simulation) => simulation.consolidate(time));
}

/** The manifests with the best verified fixes applied, as by `dryfit fix`, and the plan for them. */
export async function fix(manifests: Manifests, options: FixOptions = {}): Promise<Fixed> {
  const { assume = false, ...rest } = checked(options);
  if (typeof assume !== "boolean") throw new TypeError("assume should be true or false");
  const [input, catalog] = await read(manifests, rest);
  return JSON.parse(input.fix(catalog, assume));
}

/** The regions that have a snapshot. */
export function regions(): Promise<Region[]> {
  return engine.regions();
}

/** Loads the shipped snapshot of one region, once. */
export function loadCatalog(region: string): Promise<Catalog> {
  return engine.loadCatalog(region);
}

/** Reads the text of a snapshot. */
export function parseCatalog(snapshot: string): Promise<Catalog> {
  return engine.parseCatalog(snapshot);
}

function checked<T>(options: T): T {
  if (typeof options !== "object" || !options) throw new TypeError("options should be an object");
  return options;
}

function read(manifests: Manifests, all: RunOptions): ReturnType<Engine["read"]> {
  const { catalog, ...options } = checked(all);
  return engine.read(manifests, options, catalog as WasmCatalog | undefined);
}

async function report<T>(
  manifests: Manifests,
  options: RunOptions,
  write: (simulation: Simulation) => string,
): Promise<T> {
  const [input, catalog] = await read(manifests, options);
  const simulation = input.simulate(catalog);
  try {
    return JSON.parse(write(simulation));
  } finally {
    simulation.free();
  }
}
