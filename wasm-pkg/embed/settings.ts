// What the element's attributes ask for.

import type { Options } from "../ts/types.ts";

export const VIEWS = { nodes: "Nodes", spread: "Spread", types: "Instance types", findings: "Findings" };
export type View = keyof typeof VIEWS;

export interface Settings {
  view: View;
  readOnly: boolean;
  options: Options;
  workload: string | undefined;
  pool: string | undefined;
  theme: "light" | "dark" | undefined;
  label: string;
  /** For the page's author. */
  mistakes: string[];
}

export function readSettings(element: Element): Settings {
  const mistakes: string[] = [];
  const text = (name: string) => element.getAttribute(name) || undefined;
  const choice = <T extends string>(name: string, choices: T[]): T | undefined => {
    const found = choices.find((choice) => choice === text(name));
    if (text(name) && !found) mistakes.push(`${name}="${text(name)}" is not one of ${choices.join(", ")}.`);
    return found;
  };
  const count = (name: string): number | undefined => {
    const digits = text(name);
    if (digits && /^\d{1,9}$/.test(digits)) return Number(digits);
    if (digits) mistakes.push(`${name}="${digits}" is not a whole number.`);
    return undefined;
  };
  const values = (text("set")?.match(/\S+/g) ?? []).flatMap((pair): [string, string][] => {
    const at = pair.indexOf("=");
    if (at > 0) return [[pair.slice(0, at), pair.slice(at + 1)]];
    mistakes.push(`"${pair}" in set is not NAME=VALUE.`);
    return [];
  });
  const packing = choice("packing", ["karpenter", "cheapest"]);
  const guard = (name: string): number | undefined => {
    if (packing === "cheapest") return count(name);
    if (text(name)) mistakes.push(`${name} needs packing="cheapest".`);
    return undefined;
  };
  return {
    view: choice("view", Object.keys(VIEWS) as View[]) ?? "nodes",
    readOnly: element.hasAttribute("readonly"),
    options: {
      region: text("region"),
      karpenterVersion: text("karpenter-version"),
      corrected: element.hasAttribute("corrected") || undefined,
      zonesDown: text("zone-down")?.match(/[^\s,]+/g) ?? undefined,
      noSpot: element.hasAttribute("no-spot") || undefined,
      passes: count("passes"),
      packing,
      maxNodeCpu: guard("max-node-cpu"),
      minSpotTypes: guard("min-spot-types"),
      set: values.length > 0 ? Object.fromEntries(values) : undefined,
    },
    workload: text("workload"),
    pool: text("pool"),
    theme: choice("theme", ["light", "dark"]),
    label: text("label") ?? "dryfit demo",
    mistakes,
  };
}
