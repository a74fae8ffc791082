// A diff: its verdict, its findings, and what else differs. The words follow those of `dryfit diff`.

import type { VNode } from "preact";
import type { Diff, Finding, Options, RemovedNode, Side } from "../../ts/types.ts";
import { count, money, number } from "../format.ts";
import type { Session } from "../session.tsx";
import { FindingList } from "./findings.tsx";
import { useFirst } from "./parts.tsx";
import { circumstances } from "./verdict.tsx";

type Row = [subject: string, change: string];

/** The new ones, and before them the older errors that now keep more pods Pending. */
export function findingsOf({ newFindings, workloads }: Diff): Finding[] {
  const known = new Set(newFindings.map(({ message }) => message));
  const causes = workloads.flatMap(({ causes }) => causes);
  return [...causes.filter(({ message }) => !known.has(message)), ...newFindings];
}

export function ChangeVerdict({ diff, options }: { diff: Diff; options: Options }): VNode {
  const warns = diff.newFindings.some(({ severity }) => severity !== "note");
  const both = (of: (side: Side) => string) => arrow(of(diff.old), of(diff.new));
  const [old, next] = [diff.old.summary, diff.new.summary];
  const place = circumstances(
    both((it) => it.region),
    both((it) => it.karpenterVersion),
    options,
  );
  return (
    <>
      <span class={`icon ${diff.worse ? "error" : warns ? "warning" : "success"}`} aria-hidden="true">
        {diff.worse || warns ? "!" : "✓"}
      </span>
      <p class="headline">
        <strong>{headline(diff)}</strong>
        <span>{place}</span>
      </p>
      {old.newNodes + next.newNodes > 0 && (
        <p class="cost">
          <strong>{money(next.hourlyCost, next.currency, next.costEstimated)}</strong>
          <span>
            an hour,{" "}
            {diff.hourlyCostChange === 0
              ? "as before"
              : `was ${money(old.hourlyCost, old.currency, old.costEstimated)}`}
          </span>
        </p>
      )}
    </>
  );
}

function headline({ worse, workloads, removedNodes, newFindings }: Diff): string {
  const pending = workloads.reduce((sum, it) => sum + it.newlyPending, 0);
  const placed = workloads.reduce((sum, it) => sum + it.newlyPlaced, 0);
  const findings = (is: (finding: Finding) => boolean) => newFindings.filter(is).length;
  const nodes = (is: (node: RemovedNode) => boolean) => removedNodes.filter(is).length;
  const unfit = nodes((it) => !it.fits);
  const deleted = findings((it) => it.code === "pool-deleted");
  const warnings = findings((it) => it.severity === "warning" && it.code !== "pool-deleted");
  const replaced = nodes((it) => it.removal === "drift" && it.held.length === 0);

  let pods = "no pod becomes Pending";
  if (pending > 0) pods = `${count(pending, "pod")} ${pending === 1 ? "becomes" : "become"} Pending`;
  else if (unfit > 0) pods = `the pods of ${count(unfit, "running node")} no longer fit`;
  else if (worse)
    pods = count(
      findings((it) => it.severity === "error"),
      "new error",
    );
  const said = [
    deleted > 0 && `${count(deleted, "NodePool")} ${deleted === 1 ? "is" : "are"} deleted`,
    pods,
    replaced > 0 && `${count(replaced, "running node")} would be replaced`,
    placed > 0 && `${count(placed, "Pending pod")} ${placed === 1 ? "is" : "are"} now placed`,
    warnings > 0 && count(warnings, "new warning"),
  ];
  return said
    .filter(Boolean)
    .join("; ")
    .replace(/^./, (first) => first.toUpperCase());
}

export function Changes({ session, diff }: { session: Session; diff: Diff }): VNode {
  const findings = findingsOf(diff);
  const tables = Object.entries(tablesOf(diff)).filter(([, rows]) => rows.length > 0);
  return (
    <div class="panel changes" id="panel" tabIndex={-1}>
      {findings.length > 0 && <FindingList session={session} findings={findings} />}
      {tables.map(([title, rows]) => (
        <Table key={title} title={title} rows={rows} />
      ))}
      {findings.length + tables.length === 0 && <p class="hint">The two texts give the same plan.</p>}
    </div>
  );
}

function Table({ title, rows }: { title: string; rows: Row[] }): VNode {
  const [shown, more] = useFirst(rows, 5, "row");
  return (
    <div>
      <strong>{title}</strong>
      <ul class="table differences" aria-label={title}>
        {shown.map(([subject, change], at) => (
          <li key={at}>
            <code>{subject}</code> <span>{change}</span>
          </li>
        ))}
      </ul>
      {more}
    </div>
  );
}

function tablesOf(diff: Diff): Record<string, Row[]> {
  const figures = (old = 0, next = 0) => arrow(number(old), number(next));
  return {
    "Running nodes": diff.removedNodes.map((it) => [it.node, `${it.cause} · ${fate(it)}`]),
    Workloads: diff.workloads.map(({ id, old, new: next }) => {
      const [placed, pending] = [figures(old?.placed, next?.placed), figures(old?.pending, next?.pending)];
      const moved = !`${placed}${pending}`.includes("→") && "in other zones";
      const parts = [
        !old && "added",
        !next && "removed",
        `${placed} placed`,
        pending !== "0" && `${pending} Pending`,
      ];
      return [id, [...parts, old && next && moved].filter(Boolean).join(" · ")];
    }),
    NodePools: diff.pools.map(({ name, old, new: next, typesGained, typesLost }) => {
      if (old === null) return [name, `added, with ${count(next ?? 0, "instance type")}`];
      if (next === null) return [name, "deleted"];
      const [gained, lost] = [typesGained.length, typesLost.length];
      const parts = [lost > 0 && `loses ${types(typesLost)}`, gained > 0 && `gains ${types(typesGained)}`];
      return [name, parts.filter(Boolean).join(" · ")];
    }),
    "New nodes": diff.nodes.map((it) => [
      it.instanceType,
      [figures(it.old, it.new), it.zone, it.capacityType, it.nodePool].join(" · "),
    ]),
    "Findings that are gone": diff.resolvedFindings
      .filter(({ severity }) => severity !== "note")
      .map(({ code, message }) => [code, message.split("\n", 1).join()]),
  };
}

function fate({ stranded, fits, held: [held], pods }: RemovedNode): string {
  if (stranded.length > 0) return `${count(stranded.length, "pod")} left Pending`;
  if (!fits) return "its pods no longer fit";
  if (held) return `held: ${held.code}`;
  return pods > 0 ? "its pods fit" : "it has no pods";
}

function types(names: string[]): string {
  return names.length <= 3 ? names.join(", ") : count(names.length, "instance type");
}

function arrow(old: string, next: string): string {
  return old === next ? next : `${old} → ${next}`;
}
