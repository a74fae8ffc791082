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
