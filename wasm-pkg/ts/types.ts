/** One file of manifests. Its name shows in the locations of a report. */
export interface Source {
  name: string;
  text: string;
}

/** A bare string is one file, named `input.yaml`. */
export type Manifests = string | readonly Source[];

export interface Options {
  /** Wins over the Scenario's region and over zone names. */
  region?: string;
  /** As in `v0.36.1`. */
  karpenterVersion?: string;
  /** Mends Karpenter's faults over unpublished prices and the requirement cap. */
  corrected?: boolean;
  /** Stops after this many of Karpenter's passes. */
  passes?: number;
  /** Adds each pass's claims and bindings to the plan. */
  trace?: boolean;
  /** The replica count of each workload that a HorizontalPodAutoscaler scales. */
  replicas?: "min" | "current" | "max";
  /** Replica counts by workload id. */
  scale?: Record<string, number>;
}

/** Narrows an explanation; each field's default is all. */
export interface Query {
  workload?: string;
  pool?: string;
}

export interface Region {
  /** As in `us-west-2`. */
  code: string;
  /** As in `Oregon`. */
  place: string;
  zoneIdPrefix: string;
}

/** What the command line prints under `-o json`. */
export interface Report {
  formatVersion: number;
  region: string;
  [field: string]: unknown;
}
