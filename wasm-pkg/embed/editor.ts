// A small CodeMirror. Tab leaves it, since it is one stop in somebody else's page.

import { defaultKeymap, history, historyKeymap, isolateHistory, undo } from "@codemirror/commands";
import { yamlLanguage } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import {
  Compartment,
  EditorState,
  StateEffect,
  StateField,
  type Text,
  type TransactionSpec,
} from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  drawSelection,
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Edit, Finding, Location } from "../ts/types.ts";

const highlighting = HighlightStyle.define([
  { tag: tags.definition(tags.propertyName), class: "yaml-key" },
  { tag: [tags.string, tags.special(tags.string)], class: "yaml-string" },
  { tag: [tags.comment, tags.meta, tags.separator, tags.punctuation], class: "yaml-quiet" },
]);
/** Left to itself, Chromium keeps the look of typed-over text by an inline style, which a strict policy reports. */
const typingOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { state } = view;
    if (inputType !== "insertText" || !data || state.selection.main.empty || state.readOnly) return false;
    view.dispatch(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});
const setLineMarks = StateEffect.define<DecorationSet>();
const lineMarks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, { effects, changes }) =>
    effects.find((it) => it.is(setLineMarks))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});
const access = new Compartment();
const UNDO_STEP = isolateHistory.of("full");

export class Editor {
  readonly #root: ShadowRoot;
  readonly #label: string;
  readonly #onChange: () => void;
  #state: EditorState;
  /** Only while the demo is in the page: it listens to the window. */
  #view: EditorView | undefined;

  constructor(root: ShadowRoot, label: string, onChange: () => void = () => {}) {
    this.#root = root;
    this.#label = label;
    this.#onChange = onChange;
    this.#state = this.#fresh("");
  }

  #fresh(doc: string): EditorState {
    return EditorState.create({
      doc,
      extensions: [
        lineNumbers(),
        highlightSpecialChars(),
        drawSelection(),
        history(),
        typingOver,
        yamlLanguage,
        syntaxHighlighting(highlighting),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        EditorView.contentAttributes.of({ "aria-label": this.#label, tabindex: "0" }),
        access.of([]),
        lineMarks,
      ],
    });
  }

  get text(): string {
    return this.#state.doc.toString();
  }

  /** Shows it in `parent`, or takes it out. */
  readonly mount = (parent: HTMLElement | null): void => {
    this.#view?.destroy();
    this.#view = undefined;
    if (!parent) return;
    this.#view = new EditorView({
      parent,
      root: this.#root,
      state: this.#state,
      dispatchTransactions: (transactions, view) => {
        view.update(transactions);
        this.#state = view.state;
        if (transactions.some(({ docChanged }) => docChanged)) this.#onChange();
      },
    });
  };

  /** Starts over, with nothing to undo. */
  open(text: string): void {
    this.#state = this.#fresh(text);
    this.#view?.setState(this.#state);
  }

  setReadOnly(readOnly: boolean): void {
    const extension = [EditorState.readOnly.of(readOnly), EditorView.editable.of(!readOnly)];
    this.#dispatch({ effects: access.reconfigure(extension) });
  }

  /** Gives these lines, which count from 0, the class `change`, until the next call. */
  markLines(lines: number[], change: "added" | "removed"): void {
    const { doc } = this.#state;
    const marks = lines.map((at) => Decoration.line({ class: change }).range(doc.line(at + 1).from));
    this.#dispatch({ effects: setLineMarks.of(Decoration.set(marks)) });
  }

  replace(text: string): void {
    const changes = { from: 0, to: this.#state.doc.length, insert: text };
    this.#dispatch({ changes, selection: { anchor: 0 }, annotations: UNDO_STEP });
  }

  /** Makes the edits, whose offsets count UTF-8 bytes, and selects the first. */
  apply(edits: Edit[]): void {
    const bytes = new TextEncoder().encode(this.text);
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    const units = (end: number) => decoder.decode(bytes.subarray(0, end)).length;
    const spans = edits.map(({ start, end, text }) => ({ from: units(start), to: units(end), insert: text }));
    const [first] = spans;
    if (!first) return;
    const changes = this.#state.changes(spans);
    const selection = { anchor: changes.mapPos(first.to, 1), head: changes.mapPos(first.from, -1) };
    this.#dispatch({ changes, selection, annotations: UNDO_STEP });
    this.#scrollTo(selection.head);
  }

  undo(): void {
    if (this.#view) undo(this.#view);
  }

  /** Leaves the focus where it is, so that a phone's keyboard stays shut. */
  select(location: Location): void {
    const { from, to } = range(this.#state.doc, location);
    const line = this.#state.doc.lineAt(from);
    this.#dispatch({
      selection: from < to ? { anchor: to, head: from } : { anchor: line.to, head: line.from },
    });
    this.#scrollTo(from);
    this.#view?.dom.scrollIntoView({ block: "nearest" });
  }

  /** Underlines the first line of each place that an error or a warning blames. */
  mark(findings: Finding[]): void {
    const { doc } = this.#state;
    const diagnostics = findings.flatMap(({ severity, message, locations }) =>
      locations.flatMap((location): Diagnostic[] => {
        if (severity === "note" || location.related) return [];
        const { from, to } = range(doc, location);
        return [{ from, to: Math.min(to, doc.lineAt(from).to), severity, message }];
      }),
    );
    this.#dispatch(setDiagnostics(this.#state, diagnostics));
  }

  #dispatch(spec: TransactionSpec): void {
    const transaction = this.#state.update(spec);
    if (this.#view) this.#view.dispatch(transaction);
    else {
      this.#state = transaction.state;
      if (transaction.docChanged) this.#onChange();
    }
  }

  /** CodeMirror's own way would move the page too. */
  #scrollTo(position: number): void {
    if (!this.#view) return;
    const { scrollDOM } = this.#view;
    scrollDOM.scrollTop = this.#view.lineBlockAt(position).top - scrollDOM.clientHeight / 3;
  }
}

function range(doc: Text, { line, column, endLine, endColumn }: Location): { from: number; to: number } {
  const from = offset(doc, line, column);
  return { from, to: Math.max(from, offset(doc, endLine, endColumn)) };
}

/** The engine counts characters and CodeMirror UTF-16 units. The text may have shrunk since. */
function offset(doc: Text, line: number, column: number): number {
  if (line > doc.lines) return doc.length;
  const { from, text } = doc.line(Math.max(line, 1));
  return from + [...text.slice(0, 2 * column)].slice(0, Math.max(column - 1, 0)).join("").length;
}
