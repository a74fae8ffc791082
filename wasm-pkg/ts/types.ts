// The engine's types, which `cargo xtask bindings` generates, and the few that only JavaScript has.

import type { Options as EngineOptions, Query as EngineQuery, Finding } from "../generated/reports.ts";

export type * from "../generated/reports.ts";

/** One file of manifests. Its name shows in the locations of a report. */
export interface Source {
  name: string;
  text: string;
}

/** A bare string is one file, named `input.yaml`. */
export type Manifests = string | readonly Source[];

/** What EC2 sells in one region. It comes from `loadCatalog` or `parseCatalog`. */
export interface Catalog {
  readonly region: string;
  /** The ISO 4217 code of its prices. */
  readonly currency: string;
  readonly typeCount: number;
}

export interface Options extends Partial<EngineOptions> {
  /** The namespace of objects that name none. */
  namespace?: string;
}

/** Narrows an explanation; each field's default is all. */
export type Query = Partial<EngineQuery>;

/** What the reports of `plan`, `explain` and `types` have in common. */
export interface Report {
  formatVersion: number;
  region: string;
  findings: Finding[];
  [field: string]: unknown;
}
