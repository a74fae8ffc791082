// Instance types: the eligible ones from the cheapest, then those with the fewest and latest reasons.

import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { TypeVerdict } from "../../ts/types.ts";
import { number, price } from "../format.ts";
import type { Session } from "../session.tsx";
import { Line, useFirst } from "./parts.tsx";

export type Row = Pick<
  TypeVerdict,
  "name" | "vcpus" | "memoryMib" | "hourlyPrice" | "priceSource" | "capacityType" | "reasons"
>;

interface Props {
  session: Session;
  rows: Row[];
  currency: string;
}

export function TypeTable({ session, rows, currency }: Props): VNode {
  const [search, setSearch] = useState("");
  const word = search.trim().toLowerCase();
  const found = useMemo(() => {
    const cost = ({ hourlyPrice }: Row) => hourlyPrice ?? Number.MAX_VALUE;
    const reach = ({ reasons }: Row) => reasons[0]?.step ?? 0;
    const isExact = ({ name }: Row) => Number(name === word);
    return rows
      .filter(({ name }) => name.includes(word))
      .sort(
        (a, b) =>
          isExact(b) - isExact(a) ||
          a.reasons.length - b.reasons.length ||
          reach(b) - reach(a) ||
          cost(a) - cost(b),
      );
  }, [rows, word]);
  const [shown, more] = useFirst(found, found[0]?.reasons.length ? 3 : 5, "type");
  return (
    <div>
      <input
        type="search"
        aria-label="Search instance types"
        placeholder="Why not this one? Try m5.large"
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      {shown.length === 0 && <p class="hint">No type {word ? "here has that name" : "is allowed"}.</p>}
      <ul class="table" aria-label="Instance types">
        {shown.map(({ name, vcpus, memoryMib, hourlyPrice, priceSource, capacityType, reasons }) => (
          <li key={name}>
            <code>{name}</code>
            <span class="detail">
              {vcpus} vCPU, {number(memoryMib / 1024)} GiB
            </span>
            <span class="figure">
              <span class="detail">{capacityType}</span> {price(hourlyPrice, currency, priceSource)}
            </span>
            <span class={`proof ${reasons.length > 0 ? "error" : "success"}`}>
              {reasons.length > 0 ? "Rejected" : "Eligible"}
            </span>
            {reasons.map(({ message, location }, at) => (
              <p key={at}>
                {message} <Line session={session} location={location} />
              </p>
            ))}
          </li>
        ))}
      </ul>
      {more}
    </div>
  );
}
