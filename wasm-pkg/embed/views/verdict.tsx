// The answer in one line.

import type { VNode } from "preact";
import type { Options, Plan } from "../../ts/types.ts";
import { count, money, number } from "../format.ts";

export function Verdict({ plan, options }: { plan: Plan; options: Options }): VNode {
  const { pods, pending, newNodes, hourlyCost, currency, costEstimated } = plan.summary;
  const errors = plan.findings.filter(({ severity }) => severity === "error").length;
  const disputed = plan.findings.some(({ code }) => code === "log-disagrees");
  const [tone, icon] = mark(pods, pending + errors > 0, disputed);
  // The text may have lost a zone that the attribute names.
  const zonesDown = plan.zones.filter(({ down }) => down).map(({ name }) => name);
  return (
    <>
      <span class={`icon ${tone}`} aria-hidden="true">
        {icon}
      </span>
      <p class="headline">
        <strong>{headline(pods, pending, errors, disputed)}</strong>
        <span>
          {newNodes > 0 ? count(newNodes, "new node") : "No new nodes"} ·{" "}
          {circumstances(plan.region, plan.karpenterVersion, { ...options, zonesDown })}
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

/** A reader cannot see the element's attributes, so each that changes the answer is named. */
export function circumstances(region: string, version: string, options: Options): string {
  const { corrected, zonesDown = [], noSpot, passes, packing, maxNodeCpu, minSpotTypes, set = {} } = options;
  const parts = [
    region,
    `Karpenter ${version}${corrected ? ", corrected" : ""}`,
    ...zonesDown.map((zone) => `${zone} down`),
    noSpot && "no spot",
    typeof passes === "number" && `up to pass ${number(passes)}`,
    packing === "cheapest" && "cheapest packing",
    typeof maxNodeCpu === "number" && `at most ${count(maxNodeCpu, "vCPU")} a node`,
    typeof minSpotTypes === "number" && `at least ${count(minSpotTypes, "spot type")}`,
    ...Object.entries(set).map(([name, value]) => `${name}=${value}`),
  ];
  return parts.filter(Boolean).join(" · ");
}

function mark(pods: number, failed: boolean, disputed: boolean): [tone: string, icon: string] {
  if (failed) return ["error", "!"];
  if (disputed) return ["warning", "?"];
  return pods > 0 ? ["success", "✓"] : ["note", "i"];
}

/** As the playground's `wording::headline`. */
function headline(pods: number, pending: number, errors: number, disputed: boolean): string {
  const said = outcome(pods, pending);
  if (disputed) return `${said} here, but the log says otherwise`;
  if (pending > 0 || errors === 0) return said;
  return `${said}, ${pods === 0 ? "and" : "but"} the input has ${count(errors, "error")}`;
}

function outcome(pods: number, pending: number): string {
  if (pods === 0) return "No pods to schedule";
  if (pods === 1) return pending > 0 ? "The pod stays Pending" : "The pod is scheduled";
  if (pending === 0) return `All ${count(pods, "pod")} are scheduled`;
  return `${number(pending)} of ${count(pods, "pod")} ${pending === 1 ? "stays" : "stay"} Pending`;
}
