// Each spread constraint's counts against its `maxSkew`. A workload without one shows its zones.

import type { VNode } from "preact";
import type { Domain, Spread, Workload } from "../../ts/types.ts";
import { count, number } from "../format.ts";
import { Bar, Line, useFirst, type ViewProps } from "./parts.tsx";
import { legendOf, Square } from "./pods.tsx";

export function Spreads(props: ViewProps): VNode {
  const { workloads } = props.plan;
  const constrained = workloads.flatMap((workload) =>
    workload.spreads.map((spread) => ({ workload, spread })),
  );
  const free = workloads
    .filter(({ spreads, kind, replicas }) => spreads.length === 0 && kind !== "DaemonSet" && replicas > 0)
    .map((workload) => ({ workload, spread: undefined }));
  const [shown, more] = useFirst([...constrained, ...free], 3, "spread");
  if (shown.length === 0) return <p class="hint">There are no pods to spread.</p>;
  // One scale for all the charts, so that they can be compared.
  const counts = shown.flatMap((item) => [
    item.workload.pending,
    ...domainsOf(item).map(({ count }) => count),
  ]);
  const most = counts.reduce((a, b) => Math.max(a, b), 1);
  return (
    <div>
      <ul class="spreads">
        {shown.map((item, at) => (
          <Chart key={at} {...props} {...item} most={most} />
        ))}
      </ul>
      {more}
    </div>
  );
}

interface Subject {
  workload: Workload;
  spread: Spread | undefined;
}

function domainsOf({ workload, spread }: Subject): Domain[] {
  return (
    spread?.domains ??
    Object.entries(workload.zones).map(([name, count]) => ({
      name,
      count,
      launchable: true,
      cause: null,
      hasNode: true,
    }))
  );
}

function Chart({ session, plan, workload, spread, most }: ViewProps & Subject & { most: number }): VNode {
  const legend = legendOf(plan);
  const isOver = spread !== undefined && spread.skew > spread.maxSkew;
  const [domains, more] = useFirst(domainsOf({ workload, spread }), 8, "domain");
  return (
    <li class={`spread ${legend.get(workload.id)?.class}`} aria-label={workload.id}>
      <p class="title">
        <strong class="whose">
          <Square legend={legend} id={workload.id} /> {workload.id}
        </strong>
        {spread ? <Skew spread={spread} /> : <span>no spread constraint</span>}
      </p>
      {spread && (
        <p class="detail">
          {spread.topologyKey} · {spread.whenUnsatisfiable}
          {spread.minDomains !== null && ` · minDomains ${spread.minDomains}`}{" "}
          <Line session={session} location={spread.location} />
        </p>
      )}
      <ul class="domains">
        {domains.map(({ name, count, launchable, cause, hasNode }) => (
          <li key={name} class={launchable ? "" : "blocked"}>
            <span>{name}</span>
            <Bar share={count / most} />
            <span class="figure">{number(count)}</span>
            {isOver && launchable && !hasNode && (
              <p class="cause">It has no node, so kube-scheduler does not count it yet.</p>
            )}
            {!launchable && (
              <p class="cause">
                <strong>No node can be launched here.</strong> {cause}
              </p>
            )}
          </li>
        ))}
        {workload.pending > 0 && (
          <li class="stuck">
            <span>Pending</span>
            <Bar share={workload.pending / most} />
            <span class="figure">{number(workload.pending)}</span>
          </li>
        )}
      </ul>
      {more}
      {spread && spread.vacantHosts > 0 && (
        <p class="detail">And {count(spread.vacantHosts, "node")} with none.</p>
      )}
    </li>
  );
}

function Skew({ spread: { skew, maxSkew } }: { spread: Spread }): VNode {
  const relation = skew > maxSkew ? "over" : skew === maxSkew ? "at" : "under";
  return (
    <span class={skew > maxSkew ? "proof warning" : ""}>
      skew {number(skew)}, {relation} maxSkew {number(maxSkew)}
    </span>
  );
}
