// The answer in one line.

import type { VNode } from "preact";
import type { Plan } from "../../ts/types.ts";
import { count, money, number } from "../format.ts";

export function Verdict({ plan }: { plan: Plan }): VNode {
  const { pods, pending, newNodes, hourlyCost, currency, costEstimated } = plan.summary;
  const errors = plan.findings.filter(({ severity }) => severity === "error").length;
  const [tone, icon] = pending + errors > 0 ? ["error", "!"] : pods > 0 ? ["success", "✓"] : ["note", "i"];
  return (
    <>
      <span class={`icon ${tone}`} aria-hidden="true">
        {icon}
      </span>
      <p class="headline">
        <strong>{headline(pods, pending, errors)}</strong>
        <span>
          {newNodes > 0 ? count(newNodes, "new node") : "No new nodes"} · {plan.region} · Karpenter{" "}
          {plan.karpenterVersion}
        </span>
      </p>
      {newNodes > 0 && (
        <p class="cost">
          <strong>{money(hourlyCost, currency, costEstimated)}</strong>
          <span>{costEstimated ? "an hour, estimated" : "an hour"}</span>
        </p>
      )}
    </>
  );
}

function headline(pods: number, pending: number, errors: number): string {
  if (pending > 0) {
    if (pods === 1) return "The pod stays Pending";
    return `${number(pending)} of ${count(pods, "pod")} ${pending === 1 ? "stays" : "stay"} Pending`;
  }
  const placed = pods === 1 ? "The pod is scheduled" : `All ${count(pods, "pod")} are scheduled`;
  const outcome = pods === 0 ? "No pods to schedule" : placed;
  return errors > 0
    ? `${outcome}, ${pods === 0 ? "and" : "but"} the input has ${count(errors, "error")}`
    : outcome;
}
