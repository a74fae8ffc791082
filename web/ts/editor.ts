// CodeMirror, behind the few methods that `src/editor.rs` calls.

import {
  defaultKeymap,
  history,
  historyKeymap,
  indentWithTab,
  isolateHistory,
  undo,
} from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { EditorSelection, type Text } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Edit, Location, Severity } from "../../wasm-pkg/ts/types.ts";

interface Mark {
  severity: Severity;
  message: string;
  location: Location;
}

const highlighting = HighlightStyle.define([
  { tag: tags.definition(tags.propertyName), class: "yaml-key" },
  { tag: [tags.string, tags.special(tags.string)], class: "yaml-string" },
  { tag: tags.comment, class: "yaml-comment" },
  { tag: [tags.labelName, tags.typeName, tags.keyword], class: "yaml-anchor" },
  { tag: [tags.meta, tags.separator, tags.punctuation], class: "yaml-punctuation" },
]);

export class Editor {
  readonly #view: EditorView;

  constructor(parent: HTMLElement, text: string, onChange: (text: string) => void) {
    this.#view = new EditorView({
      parent,
      doc: text,
      extensions: [
        lintGutter(),
        lineNumbers(),
        highlightActiveLineGutter(),
        highlightSpecialChars(),
        drawSelection(),
        history(),
        search({ top: true }),
        yaml(),
        syntaxHighlighting(highlighting),
        placeholder("Paste NodePools, EC2NodeClasses and workloads here"),
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap, indentWithTab]),
        EditorView.contentAttributes.of({ "aria-label": "Manifests", "aria-describedby": "editor-help" }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged) onChange(state.doc.toString());
        }),
      ],
    });
  }

  /** Replaces the whole text, as one step that can be undone. */
  replace(text: string): void {
    const changes = { from: 0, to: this.#view.state.doc.length, insert: text };
    this.#view.dispatch({ changes, selection: { anchor: 0 }, scrollIntoView: true });
    this.#view.focus();
  }

  /** Makes the edits as one step that can be undone, unless the text is no longer `planned`. */
  apply(planned: string, edits: Edit[]): boolean {
    const { state } = this.#view;
    if (state.doc.toString() !== planned) return false;
    // The engine counts UTF-8 bytes.
    const bytes = new TextEncoder().encode(planned);
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    const units = (end: number) => decoder.decode(bytes.subarray(0, end)).length;
    const spans = edits.map(({ start, end, text }) => ({ from: units(start), to: units(end), insert: text }));
    const [first] = spans;
    if (!first) return false;
    const changes = state.changes(spans);
    // Selected, so that it is plain what changed.
    const selection = EditorSelection.range(changes.mapPos(first.from, -1), changes.mapPos(first.to, 1));
    const effects = EditorView.scrollIntoView(selection, { y: "center" });
    this.#view.dispatch({ changes, selection, effects, annotations: isolateHistory.of("full") });
    this.#view.focus();
    return true;
  }

  undo(): void {
    undo(this.#view);
    this.#view.focus();
  }

  /** Leaves the focus where it is, so that a keyboard user can go on down a list of reasons. */
  select(location: Location): void {
    const { from, to } = range(this.#view.state.doc, location);
    const { doc } = this.#view.state;
    // An empty span would not show, so its line stands in.
    const selection =
      from < to ? { anchor: to, head: from } : { anchor: doc.lineAt(from).to, head: doc.lineAt(from).from };
    const effects = EditorView.scrollIntoView(doc.lineAt(from).from, { y: "center" });
    this.#view.dispatch({ selection, effects });
  }

  mark(marks: Mark[]): void {
    const { state } = this.#view;
    const diagnostics = marks.map(({ severity, message, location }): Diagnostic => {
      const { from, to } = range(state.doc, location);
      // Underlining a whole block would bury it.
      const end = Math.min(to, state.doc.lineAt(from).to);
      return { from, to: end, message, severity: severity === "note" ? "info" : severity };
    });
    this.#view.dispatch(setDiagnostics(state, diagnostics));
  }
}

function range(doc: Text, location: Location): { from: number; to: number } {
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
