// The whole demo: the text, the verdict, and a tab for each view or else the changes.

import type { FunctionComponent, VNode } from "preact";
import { count } from "../format.ts";
import type { Session } from "../session.tsx";
import { VIEWS, type View } from "../settings.ts";
import { Changes, ChangeVerdict } from "./changes.tsx";
import { Applied, Findings, Foremost } from "./findings.tsx";
import { Nodes } from "./nodes.tsx";
import { Failure, type ViewProps } from "./parts.tsx";
import { Spreads } from "./spread.tsx";
import { Types } from "./types.tsx";
import { Verdict } from "./verdict.tsx";

const PANELS: Record<View, FunctionComponent<ViewProps>> = {
  nodes: Nodes,
  spread: Spreads,
  types: Types,
  findings: Findings,
};

export function Demo({ session }: { session: Session }): VNode {
  const { answer, settings } = session;
  const solved = answer && "plan" in answer ? answer : undefined;
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for a form, and a landmark would need a name of its own
    <div class="demo" role="group" aria-label={settings.label}>
      <Toolbar session={session} />
      <Texts session={session} />
      <div class="answer" aria-busy={session.isStale}>
        {settings.mistakes.map((mistake) => (
          <p class="mistake" key={mistake}>
            {mistake}
          </p>
        ))}
        <div class="verdict" role="status">
          {!answer && <p class="hint">Loading the engine…</p>}
          {answer && "error" in answer && <Failure error={answer.error} retry={() => session.plan()} />}
          {solved?.diff && <ChangeVerdict diff={solved.diff} options={solved.question.options} />}
          {solved && !solved.diff && <Verdict plan={solved.plan} options={solved.question.options} />}
        </div>
        <Applied session={session} />
        {solved?.diff && <Changes session={session} diff={solved.diff} />}
        {solved && !solved.diff && <Views session={session} {...solved} />}
      </div>
    </div>
  );
}

function Texts({ session }: { session: Session }): VNode {
  const { before, editor } = session;
  if (!before) return <div class="editor" ref={editor.mount} />;
  return (
    <div class="texts">
      <details>
        <summary>
          <strong>Before</strong>
          <span>Read-only</span>
          {before.removed > 0 && <span class="tally error">−{count(before.removed, "line")}</span>}
        </summary>
        <div class="editor" ref={before.editor.mount} />
      </details>
      <p class="after">
        <strong>After</strong>
        {before.added > 0 && <span class="tally success">+{count(before.added, "line")}</span>}
      </p>
      <div class="editor" ref={editor.mount} />
    </div>
  );
}

function Toolbar({ session }: { session: Session }): VNode {
  const { link, settings } = session;
  return (
    <div class="toolbar">
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <rect width="24" height="24" rx="5" fill="#2f5fd0" />
        <path d="M5 5h6v14H5zM13 13h6v6h-6z" fill="#fff" />
        <path d="M13.6 5.6h4.8v4.8h-4.8z" fill="none" stroke="#fff" stroke-width="1.2" />
      </svg>
      <strong>dryfit</strong>
      <span class="invitation">
        {settings.readOnly ? "Read-only" : "Edit the YAML, and the answer follows"}
      </span>
      {!settings.readOnly && (
        <button type="button" aria-disabled={!session.isEdited} onClick={() => session.reset()}>
          Reset
        </button>
      )}
      {typeof link === "string" ? (
        <a href={link} target="_blank" rel="noopener noreferrer">
          Open in playground<span aria-hidden="true"> ↗</span>
        </a>
      ) : (
        <span>{link.message}</span>
      )}
    </div>
  );
}

function Views(props: ViewProps): VNode {
  const { session, plan } = props;
  const views = Object.keys(VIEWS) as View[];
  const Panel = PANELS[session.view];
  const faults = plan.findings.filter(({ severity }) => severity !== "note");

  function onKeyDown(event: KeyboardEvent): void {
    const at = views.indexOf(session.view);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % views.length, Home: 0, End: -1 }[event.key];
    const view = to === undefined || event.altKey || event.metaKey ? undefined : views.at(to);
    if (!view) return;
    event.preventDefault();
    session.choose(view);
    session.focus(`#${view}`);
  }

  return (
    <>
      <div class="tabs" role="tablist" aria-label="Views" onKeyDown={onKeyDown}>
        {views.map((view) => (
          <button
            key={view}
            id={view}
            type="button"
            role="tab"
            aria-selected={view === session.view}
            aria-controls="panel"
            tabIndex={view === session.view ? 0 : -1}
            onClick={() => session.choose(view)}
          >
            {VIEWS[view]}
            {view === "findings" && faults[0] && (
              <span class={`badge ${faults[0].severity}`}> {faults.length}</span>
            )}
          </button>
        ))}
      </div>
      <div class="panel" id="panel" role="tabpanel" aria-labelledby={session.view}>
        <Panel {...props} />
        {session.view !== "findings" && <Foremost {...props} />}
      </div>
    </>
  );
}
