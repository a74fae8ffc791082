// Which instance types a workload could get from a pool, and why not the others.

import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Request } from "../../ts/protocol.ts";
import type { Explanation, PoolExplanation, TypeList } from "../../ts/types.ts";
import { lastPart, number } from "../format.ts";
import { Bar, Failure, Line, type ViewProps } from "./parts.tsx";
import { type Row, TypeTable } from "./type-table.tsx";

/** The report, which stays while the next is on its way, and what to show in its place until there is one. */
function useReport<T>(
  { session, question }: ViewProps,
  report: Request["report"],
): [T | undefined, boolean, VNode] {
  const [attempt, setAttempt] = useState(0);
  const key = JSON.stringify(report);
  const asked = useMemo(() => ({ question, key, attempt }), [question, key, attempt]);
  const [got, setGot] = useState<{ asked: unknown; value?: T; error?: Error }>();
  useEffect(() => {
    session.ask<T>(question, report).then(
      (value) => value && setGot({ asked, value }),
      (error: Error) => setGot({ asked, error }),
    );
  }, [asked]);
  const standIn = got?.error ? (
    <Failure error={got.error} retry={() => setAttempt(attempt + 1)} />
  ) : (
    <p class="hint">Checking each type…</p>
  );
  return [got?.value, got?.asked !== asked, standIn];
}

export function Types(props: ViewProps): VNode {
  const { workloads, pools } = props.plan;
  const { workload, pool } = props.session.settings;
  const hasSubject = pools.length > 0 && workloads.some(({ kind }) => kind !== "DaemonSet");
  return hasSubject ? <Explained key={`${workload} ${pool}`} {...props} /> : <Allowed {...props} />;
}

/** With no workload, the types that the pools allow. */
function Allowed(props: ViewProps): VNode {
  const [list, isStale, standIn] = useReport<TypeList>(props, { kind: "types" });
  const rows = useMemo(
    () =>
      list?.types.map(({ name, labels, offerings }): Row => {
        const label = (name: string) =>
          Number(Object.entries(labels).find(([key]) => lastPart(key) === name)?.[1]);
        const [cheapest] = offerings.toSorted((a, b) => a.hourlyPrice - b.hourlyPrice);
        const offer = cheapest ?? { hourlyPrice: null, priceSource: null, capacityType: null };
        return {
          name,
          vcpus: label("instance-cpu"),
          memoryMib: label("instance-memory"),
          ...offer,
          reasons: [],
        };
      }),
    [list],
  );
  return (
    <div class="types" aria-busy={isStale}>
      {list && rows ? <TypeTable session={props.session} rows={rows} currency={list.currency} /> : standIn}
    </div>
  );
}

function Explained(props: ViewProps): VNode {
  const { session, plan } = props;
  const [wanted, setWanted] = useState({ workload: session.settings.workload, pool: session.settings.pool });
  const workloads = plan.workloads.filter(({ kind }) => kind !== "DaemonSet");
  const pools = plan.pools.map(({ name }) => name);
  const { id: workload = "" } =
    workloads.find(({ id }) => id === wanted.workload || lastPart(id) === wanted.workload) ??
    workloads.find(({ pending }) => pending > 0) ??
    workloads[0] ??
    {};
  const used = plan.nodes.find((node) => node.new && workload in node.pods)?.nodePool;
  const pool = pools.find((name) => name === wanted.pool) ?? used ?? pools[0] ?? "";
  const [report, isStale, standIn] = useReport<Explanation>(props, {
    kind: "explain",
    query: { workload, pool },
  });
  const explained = report?.workloads[0]?.pools[0];
  return (
    <div class="types" aria-busy={isStale}>
      <p class="subject">
        <Choice
          label="For"
          name="Workload"
          values={workloads.map(({ id }) => id)}
          value={workload}
          choose={(workload) => setWanted({ workload, pool: undefined })}
        />
        <Choice
          label="from NodePool"
          name="NodePool"
          values={pools}
          value={pool}
          choose={(pool) => setWanted({ workload, pool })}
        />
      </p>
      {explained ? (
        <>
          <Funnel {...props} pool={explained} />
          <TypeTable session={session} rows={explained.types} currency={plan.summary.currency} />
        </>
      ) : (
        standIn
      )}
    </div>
  );
}

interface ChoiceProps {
  label: string;
  name: string;
  values: string[];
  value: string;
  choose(value: string): void;
}

function Choice({ label, name, values, value, choose }: ChoiceProps): VNode {
  return (
    <span>
      {label}{" "}
      {values.length > 1 ? (
        <select aria-label={name} value={value} onChange={(event) => choose(event.currentTarget.value)}>
          {values.map((value) => (
            <option key={value}>{value}</option>
          ))}
        </select>
      ) : (
        <strong>{value}</strong>
      )}
    </span>
  );
}

/** The steps that reject nothing are left out. */
function Funnel({ session, plan, pool }: ViewProps & { pool: PoolExplanation }): VNode {
  const total = pool.types.length;
  const start = { label: `All types in ${plan.region}`, remaining: total, location: null };
  const steps = pool.funnel.filter(
    ({ remaining }, at) => remaining < (pool.funnel[at - 1]?.remaining ?? total),
  );
  return (
    <ol class="funnel" aria-label="Types left after each constraint">
      {[start, ...steps].map(({ label, remaining, location }, at) => (
        <li key={at} class={remaining === 0 ? "stuck" : ""}>
          <span>
            {label} <Line session={session} location={location} />
          </span>
          <Bar share={remaining / total} />
          <span class="figure">{number(remaining)}</span>
        </li>
      ))}
    </ol>
  );
}
