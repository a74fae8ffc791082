// Findings and their fixes.

import type { VNode } from "preact";
import type { Finding, Fix } from "../../ts/types.ts";
import { count } from "../format.ts";
import type { Session } from "../session.tsx";
import { Line, useFirst, type ViewProps } from "./parts.tsx";

const MOST_LINES = 6;

export function Findings({ session, plan }: ViewProps): VNode {
  if (plan.findings.length === 0) return <p class="hint">No findings.</p>;
  return <FindingList session={session} findings={plan.findings} />;
}

export function FindingList({ session, findings }: { session: Session; findings: Finding[] }): VNode {
  const [shown, more] = useFirst(findings, 10, "finding");
  return (
    <div>
      <ul class="findings">
        {shown.map((finding, at) => (
          <Item key={at} session={session} finding={finding} fixes={finding.fixes} />
        ))}
      </ul>
      {more}
    </div>
  );
}

/** The verdict hangs on something that the input lacks, as in the engine's `Finding::is_condition`. */
function isCondition({ code, workload }: Finding): boolean {
  return (
    code.startsWith("depends-on-") ||
    code === "log-disagrees" ||
    (code === "placeholder-decides" && workload !== null)
  );
}

/** What no other view should be read without: the first fault with its best fix, and the conditions. */
export function Foremost({ session, plan }: ViewProps): VNode | null {
  const faults = plan.findings.filter((finding) => finding.severity !== "note" && !isCondition(finding));
  const conditions = plan.findings.filter(isCondition);
  const shown = [...faults.slice(0, 1), ...conditions.slice(0, 2)];
  if (shown.length === 0) return null;
  const findings = faults.length + conditions.length - shown.length;
  const fixes = shown.reduce((sum, { fixes }) => sum + fixes.slice(1).length, 0);
  const others =
    findings > 0 ? count(findings, "more finding") : `${fixes} other fix${fixes > 1 ? "es" : ""}`;
  function showAll(): void {
    session.choose("findings");
    session.focus("#findings");
  }
  return (
    <div class="foremost">
      <ul class="findings">
        {shown.map((finding, at) => (
          <Item key={at} session={session} finding={finding} fixes={finding.fixes.slice(0, 1)} />
        ))}
      </ul>
      {findings + fixes > 0 && (
        <button type="button" class="link more" onClick={showAll}>
          {others}
        </button>
      )}
    </div>
  );
}

function Item({ session, finding, fixes }: { session: Session; finding: Finding; fixes: Fix[] }): VNode {
  const [cause, ...detail] = finding.message.split("\n");
  const depends = isCondition(finding);
  const places = finding.locations
    .filter(({ line }, at, all) => all.findIndex((other) => other.line === line) === at)
    .slice(0, MOST_LINES);
  const lines = (related: boolean) =>
    places
      .filter((place) => Boolean(place.related) === related)
      .map((place) => <Line key={place.line} session={session} location={place} />);
  return (
    <li class={`finding ${depends ? "warning" : finding.severity}`}>
      <p>
        <strong class="severity">{depends ? "depends" : finding.severity}</strong> {cause}
      </p>
      {detail.length > 0 && <p class="detail">{detail.join("\n")}</p>}
      <p class="where">
        {lines(false)}
        {lines(true).length > 0 && <span>compare with</span>}
        {lines(true)}
        <a
          href={new URL(`docs/findings/${finding.code}.html`, session.site).href}
          target="_blank"
          rel="noopener noreferrer"
        >
          {finding.code}
        </a>
      </p>
      {fixes.length > 0 && (
        <ul class="fixes" aria-label="Fixes">
          {fixes.map((fix, at) => (
            <FixItem key={at} session={session} fix={fix} />
          ))}
        </ul>
      )}
    </li>
  );
}

function FixItem({ session, fix }: { session: Session; fix: Fix }): VNode {
  return (
    <li class="fix">
      <div>
        <p>
          {fix.description}{" "}
          <span class={`proof ${fix.verified ? "success" : "warning"}`}>
            {fix.verified ? "Verified" : "Not verified"}
          </span>
        </p>
        <Assumptions fix={fix} />
      </div>
      {!session.settings.readOnly && (
        <button
          type="button"
          aria-label={`Apply: ${fix.description}`}
          aria-disabled={session.isStale}
          onClick={() => session.apply(fix)}
        >
          Apply
        </button>
      )}
    </li>
  );
}

function Assumptions({ fix }: { fix: Fix }): VNode | null {
  return fix.assumes.length > 0 ? <p class="detail">Assumes {fix.assumes.join("; ")}.</p> : null;
}

export function Applied({ session }: { session: Session }): VNode {
  const fix = session.applied;
  return (
    <div aria-live="polite">
      {fix && !session.settings.readOnly && (
        <div class="applied">
          <div>
            <p>
              <strong>Applied:</strong> {fix.description}
            </p>
            <Assumptions fix={fix} />
          </div>
          <button type="button" onClick={() => session.undo()}>
            Undo
          </button>
        </div>
      )}
    </div>
  );
}
