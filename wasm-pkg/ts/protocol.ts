// The messages between `client.ts` and `worker.ts`. One request is in flight at a time.

import type { Options, Query, Source } from "./types.ts";

export interface Request {
  sources: Source[];
  options: Options;
  /** The text of a snapshot, to use in place of the shipped one. */
  catalog?: string | null;
  report:
    | { kind: "plan" }
    | { kind: "explain"; query: Query }
    | { kind: "types" }
    /** `at` is in RFC 3339. */
    | { kind: "consolidate"; at: string }
    | { kind: "fix"; assume?: boolean }
    /** What changes from `before` to `sources`. */
    | { kind: "diff"; before: Source[] }
    | { kind: "export" }
    | { kind: "vocabulary" }
    /** Gives a `CatalogSummary`. */
    | { kind: "catalog" };
}

export interface CatalogSummary {
  region: string;
  currency: string;
  types: number;
}

export type Reply =
  /** The engine is loaded and has taken the request up. A report, an error or a crash follows. */
  | { kind: "started" }
  /** It waits for the delivery of this region's catalog. */
  | { kind: "need"; region: string }
  /** As text, which crosses threads far faster than a tree of objects. */
  | { kind: "report"; json: string }
  | { kind: "error"; message: string }
  /** The engine's memory can no longer be trusted. */
  | { kind: "crash"; message: string };
