// CodeMirror, behind the few methods that `src/editor.rs` calls.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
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
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { EditorSelection, EditorState, type Transaction } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  type KeyBinding,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Edit, Location } from "../../../wasm-pkg/ts/types.ts";
import { vocabulary } from "../engine.ts";
import { completion } from "./completion.ts";
import { hover } from "./hover.ts";
import { diagnostics, type Mark, type OnFix, quickFixKey } from "./marks.ts";
import { range } from "./positions.ts";

const highlighting = HighlightStyle.define([
  { tag: tags.definition(tags.propertyName), class: "yaml-key" },
  { tag: [tags.string, tags.special(tags.string)], class: "yaml-string" },
  { tag: tags.comment, class: "yaml-comment" },
  { tag: [tags.labelName, tags.typeName, tags.keyword], class: "yaml-anchor" },
  { tag: [tags.meta, tags.separator, tags.punctuation], class: "yaml-punctuation" },
]);

/** CodeMirror's own way out needs two presses if there is a selection, and lasts two seconds. */
const leaveKey: KeyBinding = {
  key: "Escape",
  run(view) {
    view.setTabFocusMode(60_000);
    return false;
  },
};

/** Wrapping spoils YAML's indentation, but a log line cannot be read without it. */
const wrapLogs = EditorView.contentAttributes.compute(["doc"], ({ doc }): Record<string, string> => {
  for (const line of doc.iterLines(1, Math.min(doc.lines, 1000) + 1)) {
    if (line.length > 300) return { class: "cm-lineWrapping" };
  }
  return {};
});

function isKeystroke(transaction: Transaction): boolean {
  return (
    ["input", "delete"].some((event) => transaction.isUserEvent(event)) &&
    !transaction.isUserEvent("input.paste")
  );
}

/** Whether it puts another text in the place of all the old one, as an example or a paste does. */
function isReplacement({ changes, startState }: Transaction): boolean {
  let whole = false;
  changes.iterChangedRanges((from, to) => {
    whole ||= from === 0 && to === startState.doc.length;
  });
  return whole;
}

export class Editor {
  readonly #view: EditorView;
  readonly #onFix: OnFix;

  constructor(
    parent: HTMLElement,
    text: string,
    onChange: (text: string, typed: boolean) => void,
    onFix: OnFix,
  ) {
    this.#onFix = onFix;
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
        closeBrackets(),
        syntaxHighlighting(highlighting),
        completion(vocabulary),
        hover(vocabulary),
        placeholder("Paste or drop NodePools, workloads,\nkubectl's output or Karpenter's logs"),
        wrapLogs,
        EditorState.phrases.of({ Diagnostics: "Findings", "No diagnostics": "No errors or warnings" }),
        keymap.of([
          leaveKey,
          quickFixKey,
          ...closeBracketsKeymap,
          ...defaultKeymap,
          ...historyKeymap,
          ...searchKeymap,
          ...lintKeymap,
          indentWithTab,
        ]),
        EditorView.contentAttributes.of({
          "aria-label": "Manifests",
          "aria-describedby": "editor-help",
          tabindex: "0",
        }),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (docChanged) onChange(state.doc.toString(), transactions.some(isKeystroke));
          // Or the new text's findings would be out of sight.
          if (transactions.some(isReplacement)) document.querySelector(".report")?.scrollTo(0, 0);
        }),
      ],
    });
  }

  /** Replaces the whole text, as one step that can be undone. Focus would raise a phone's keyboard. */
  replace(text: string): void {
    const { state } = this.#view;
    const old = state.doc.toString();
    if (text === old) return;
    // Text that is added at the end is shown from its start.
    const from = text.startsWith(old) ? old.length : 0;
    this.#view.dispatch(
      {
        changes: { from, to: old.length, insert: text.slice(from) },
        selection: { anchor: from },
        effects: EditorView.scrollIntoView(from, { y: from ? "center" : "start" }),
        annotations: isolateHistory.of("full"),
      },
      setDiagnostics(state, []),
    );
  }

  focus(): void {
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
    this.#view.dispatch(setDiagnostics(state, diagnostics(state.doc, marks, this.#onFix)));
  }
}
