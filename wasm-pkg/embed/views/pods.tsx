// Pods as small squares. Each workload has a colour and, for those who cannot tell colours apart, a tag.

import type { VNode } from "preact";
import type { Plan } from "../../ts/types.ts";
import { count, lastPart, number } from "../format.ts";

/** As many as `tokens.css` defines. */
const COLOURS = 8;

interface Look {
  tag: string;
  class: string;
}

export type Legend = Map<string, Look>;

const legends = new WeakMap<Plan, Legend>();

/** By workload id. DaemonSets have no colour: they are on every node, and should not draw the eye. */
export function legendOf(plan: Plan): Legend {
  const known = legends.get(plan);
  if (known) return known;
  const [legend, taken] = [new Map<string, Look>(), new Set<string>()];
  let colours = 0;
  for (const { id, kind } of plan.workloads) {
    const [first = "x", ...rest] = lastPart(id).match(/[a-z0-9]/gi) ?? [];
    const tags = ["", ...rest].map((letter) => first.toUpperCase() + letter);
    const tag = tags.find((tag) => !taken.has(tag)) ?? `#${legend.size}`;
    taken.add(tag);
    legend.set(id, { tag, class: kind === "DaemonSet" ? "daemon" : `colour-${colours++ % COLOURS}` });
  }
  legends.set(plan, legend);
  return legend;
}

export function Square({ legend, id }: { legend: Legend; id: string }): VNode {
  const look = legend.get(id);
  return (
    <span class={`pod ${look?.class ?? "daemon"}`} aria-hidden="true">
      {look?.tag}
    </span>
  );
}

/** More pods than this become one square and a count. */
const MOST_SQUARES = 6;

export function Squares({ legend, id, pods }: { legend: Legend; id: string; pods: number }): VNode {
  const [label, many] = [`${count(pods, "pod")} of ${id}`, pods > MOST_SQUARES];
  return (
    <span class="pods" role="img" aria-label={label} title={label}>
      {Array.from({ length: many ? 1 : pods }, (_, at) => (
        <Square key={at} legend={legend} id={id} />
      ))}
      {many && <span class="times">×{number(pods)}</span>}
    </span>
  );
}
