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
  /** The namespace of objects that name none. */
  namespace?: string;
  /** Values for placeholders, by name: `{ CLUSTER: "prod" }` fills `${CLUSTER}`. */
  set?: Record<string, string>;
  /** Codes of findings to leave out. */
  allow?: string[];
  /** How hard a plan looks for fixes. Each one that it tries costs another plan. */
  fixes?: "none" | "usual" | "thorough";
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

export type Severity = "error" | "warning" | "note";

export interface Finding {
  /** Stable. One that starts with `depends-on-` says that the verdict hangs on something not given. */
  code: string;
  severity: Severity;
  /** Its first line is the cause; any further lines give detail. */
  message: string;
  workload: string | null;
  /** The most telling first. */
  locations: Location[];
  /** The best first. */
  fixes: Fix[];
}

/** Lines and columns count from 1, in characters; the end is exclusive. */
export interface Location {
  object: string;
  path: string;
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
  /** UTF-8 byte offsets. */
  start: number;
  end: number;
  /** It is no part of the fault, but shows what may have been meant. */
  related?: true;
}

export interface Fix {
  description: string;
  /** In order; they do not overlap. */
  edits: Edit[];
  /** It was applied and planned again: the finding went, and nothing got worse. */
  verified: boolean;
  /** What has to be true outside the input. */
  assumes: string[];
  /** Of the new nodes of the whole plan once it is applied, if it is verified. */
  hourlyCost: number | null;
}

export interface Edit {
  file: string;
  /** UTF-8 byte offsets, which are not the indices of a JavaScript string. */
  start: number;
  end: number;
  text: string;
}

/** What the command line prints under `-o json`. */
export interface Report {
  formatVersion: number;
  region: string;
  findings: Finding[];
  [field: string]: unknown;
}
