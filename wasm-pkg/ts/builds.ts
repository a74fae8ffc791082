// The engine's two builds, and what takes the full one.

import type { Request } from "./protocol.ts";
import type { Options } from "./types.ts";

/** The compact one loads sooner. The full one is faster, and alone does what `needsFull` names. */
export type Build = "compact" | "full";

export function needsFull(report: Request["report"]["kind"], { savings, packing }: Options): boolean {
  return ["consolidate", "diff", "fix"].includes(report) || savings === true || packing === "cheapest";
}
