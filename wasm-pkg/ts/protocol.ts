// The messages between `client.ts` and `worker.ts`. One request is in flight at a time.

import type { Options, Query, Source } from "./types.ts";

export interface Request {
  sources: Source[];
  options: Options;
  report: { kind: "plan" } | { kind: "explain"; query: Query } | { kind: "types" };
}

export type Reply =
  /** The engine is loaded and has taken the request up. One of the others follows. */
  | { kind: "started" }
  /** As text, which crosses threads far faster than a tree of objects. */
  | { kind: "report"; json: string }
  | { kind: "error"; message: string }
  /** The engine's memory can no longer be trusted. */
  | { kind: "crash"; message: string };
