// Zones as columns of nodes, the Pending pods, and the legend.

import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Node, Plan } from "../../ts/types.ts";
import { count, number, price, resource } from "../format.ts";
import { Bar, useFirst, type ViewProps } from "./parts.tsx";
import { legendOf, Square, Squares } from "./pods.tsx";

/** A zone with more nodes than this stacks the ones that look alike. */
const MOST_UNSTACKED = 3;
const MOST_WORKLOADS = 10;

export function Nodes({ plan }: ViewProps): VNode {
  const zones = useMemo(() => byZone(plan), [plan]);
  const legend = legendOf(plan);
  const [workloads, moreWorkloads] = useFirst(plan.workloads, MOST_WORKLOADS, "workload");
  const [pending, morePending] = useFirst(
    plan.workloads.filter(({ pending }) => pending > 0),
    MOST_WORKLOADS,
    "workload",
  );
  return (
    <div class="nodes">
      {zones.length + pending.length === 0 && <p class="hint">No node is launched.</p>}
      {zones.length > 0 && (
        <ul class="zones" aria-label="Zones">
          {zones.map(([name, nodes]) => (
            <Zone key={name} plan={plan} name={name} nodes={nodes} />
          ))}
        </ul>
      )}
      {pending.length > 0 && (
        <div class="pending">
          <strong>Pending</strong>
          {pending.map(({ id, pending }) => (
            <span class="whose" key={id}>
              <Squares legend={legend} id={id} pods={pending} /> {id}
            </span>
          ))}
          {morePending}
        </div>
      )}
      {zones.length > 0 && workloads.length > 0 && (
        <div class="legend">
          {workloads.map(({ id, kind }) => (
            <span class="whose" key={id}>
              <Square legend={legend} id={id} /> {id} <span class="detail">{kind}</span>
            </span>
          ))}
          {moreWorkloads}
        </div>
      )}
    </div>
  );
}

function byZone({ nodes, zones }: Plan): [string, Node[]][] {
  const all = [...zones.map(({ name }) => name), null].map((name): [string, Node[]] => [
    name ?? "No zone",
    nodes.filter(({ zone }) => zone === name),
  ]);
  return all.filter(([, nodes]) => nodes.length > 0);
}

/** Each card's node, and how many it stands for. */
function stacks(nodes: Node[]): [Node, number][] {
  const found = new Map<string, [Node, number]>();
  for (const node of nodes) {
    const { nodePool, instanceType, capacityType, taints, pods, utilization } = node;
    const look = [node.new, nodePool, instanceType, capacityType, taints, pods, utilization];
    const key = nodes.length > MOST_UNSTACKED ? JSON.stringify(look) : node.name;
    found.set(key, [node, (found.get(key)?.[1] ?? 0) + 1]);
  }
  return [...found.values()];
}

function Zone({ plan, name, nodes }: { plan: Plan; name: string; nodes: Node[] }): VNode {
  const all = useMemo(() => stacks(nodes), [nodes]);
  const [cards, more] = useFirst(all, MOST_UNSTACKED, "node", ([, copies]) => copies);
  return (
    <li class="zone" aria-label={name}>
      <p class="title">
        <strong>{name}</strong>
        <span>{count(nodes.length, "node")}</span>
      </p>
      <ul>
        {cards.map(([node, copies]) => (
          <Card key={node.name} plan={plan} node={node} copies={copies} />
        ))}
      </ul>
      {more}
    </li>
  );
}

function Card({ plan, node, copies }: { plan: Plan; node: Node; copies: number }): VNode {
  const legend = legendOf(plan);
  const isDaemon = (id: string) => Number(legend.get(id)?.class === "daemon");
  const pods = Object.entries(node.pods).sort(([a], [b]) => isDaemon(a) - isDaemon(b));
  const hidden = pods.slice(MOST_WORKLOADS).reduce((sum, [, pods]) => sum + pods, 0);
  const name = !node.new && copies === 1 && node.instanceType && node.name;
  const facts = [!node.new && "existing", node.capacityType, node.nodePool, name];
  // Another resource has a bar only when it is a device, or half used.
  const notable = Object.entries(node.utilization).filter(([name, used]) => name.includes("/") || used >= 50);
  const resources = [...new Set(["cpu", "memory", ...notable.map(([name]) => name)])];
  return (
    <li class={`node${node.new ? "" : " existing"}${copies > 1 ? " stack" : ""}`}>
      <p class="title">
        <code>{node.instanceType ?? node.name}</code>
        {copies > 1 && <strong>×{number(copies)}</strong>}
        <span>{price(node.hourlyPrice, plan.summary.currency, node.priceSource)}</span>
      </p>
      <p class="detail">{facts.filter(Boolean).join(" · ")}</p>
      {node.taints.map((taint) => (
        <p class="detail" key={taint}>
          taint {taint}
        </p>
      ))}
      <p class="pods">
        {pods.slice(0, MOST_WORKLOADS).map(([id, pods]) => (
          <Squares key={id} legend={legend} id={id} pods={pods} />
        ))}
        {hidden > 0 && <span class="times">+{count(hidden, "pod")}</span>}
      </p>
      <div class="fills">
        {resources.map((name) => name in node.allocatable && <Fill key={name} node={node} name={name} />)}
      </div>
    </li>
  );
}

function Fill({ node, name }: { node: Node; name: string }): VNode {
  const used = node.utilization[name] ?? 0;
  return (
    <p title={`${name}: ${node.requested[name] ?? 0} requested of ${node.allocatable[name]} allocatable`}>
      <span>{resource(name)}</span>
      <Bar share={used / 100} />
      <span>{used}%</span>
    </p>
  );
}
