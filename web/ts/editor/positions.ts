// The engine's locations, as places in CodeMirror's text.

import type { Text } from "@codemirror/state";
import type { Location } from "../../../wasm-pkg/ts/types.ts";

export function range(doc: Text, location: Location): { from: number; to: number } {
  const from = offset(doc, location.line, location.column);
  return { from, to: Math.max(from, offset(doc, location.endLine, location.endColumn)) };
}

/** The engine counts characters and CodeMirror UTF-16 units. The text may have shrunk since. */
function offset(doc: Text, line: number, column: number): number {
  if (line > doc.lines) return doc.length;
  const { from, text } = doc.line(Math.max(line, 1));
  let units = 0;
  for (let passed = 1; passed < column && units < text.length; passed++) {
    units += (text.codePointAt(units) ?? 0) > 0xffff ? 2 : 1;
  }
  return from + units;
}
