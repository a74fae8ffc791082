// Findings in the editor: underlined, told on hover, and fixed in place.

import { type Action, type Diagnostic, forEachDiagnostic } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import type { KeyBinding } from "@codemirror/view";
import type { Fix, Location, Severity } from "../../../wasm-pkg/ts/types.ts";
import { element } from "./element.ts";
import { range } from "./positions.ts";

export interface Mark {
  /** Its place among the plan's findings. */
  index: number;
  code: string;
  severity: Severity;
  message: string;
  fixes: Fix[];
  location: Location;
}

export type OnFix = (finding: number, fix: number) => void;

export function diagnostics(doc: Text, marks: Mark[], onFix: OnFix): Diagnostic[] {
  return marks.map(({ index, code, severity, message, fixes, location }) => {
    const { from, to } = range(doc, location);
    return {
      from,
      // Underlining a whole block would bury it.
      to: Math.min(to, doc.lineAt(from).to),
      severity: severity === "note" ? "info" : severity,
      message,
      renderMessage: () => {
        const link = Object.assign(element("a", code), {
          href: `docs/findings/${code}.html`,
          target: "_blank",
        });
        return element("span", element("strong", severity), " ", link, element("span", message));
      },
      actions: fixes.flatMap((fix, at) =>
        fix.edits.length > 0 ? { name: label(fix), apply: () => onFix(index, at) } : [],
      ),
    };
  });
}

function label({ description, verified, assumes }: Fix): string {
  const assumed = assumes.length > 0 ? ` Assumes ${assumes.join("; ")}.` : "";
  return `${description}${assumed}${verified ? "" : " Not verified."}`;
}

/** Applies the best fix of the first finding on the cursor's line that has one. */
export const quickFixKey: KeyBinding = {
  key: "Mod-.",
  run(view) {
    const line = view.state.doc.lineAt(view.state.selection.main.head);
    const actions: Action[] = [];
    forEachDiagnostic(view.state, (diagnostic, from) => {
      if (from >= line.from && from <= line.to) actions.push(...(diagnostic.actions ?? []));
    });
    actions[0]?.apply(view, line.from, line.to);
    return actions.length > 0;
  },
};
