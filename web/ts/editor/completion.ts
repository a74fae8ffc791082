// Completes fields, well-known labels and their values.

import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import type { Vocabulary } from "../../../wasm-pkg/ts/types.ts";
import { meaning } from "./glossary.ts";
import { type Place, placeAt } from "./place.ts";
import { suggestions } from "./suggestions.ts";

/** YAML would not read these as the strings that label values must be. */
const NEEDS_QUOTES = /^([\d.]+(e\d+)?|true|false)$/;

export function completion(vocabulary: () => Promise<Vocabulary | undefined>): Extension {
  const source = async ({ state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> => {
    const place = placeAt(state.doc, pos);
    // Unasked, a list opens only where a word has been started or a value must follow.
    const awaitsValue = !place?.isKey && /([:,-] |[["'])$/.test(state.sliceDoc(Math.max(0, pos - 2), pos));
    if (!place || !(explicit || place.from < pos || awaitsValue)) return null;
    const known = await vocabulary();
    if (!known) return null;

    const { what, words } = suggestions(place, known);
    const rest = state.sliceDoc(place.to, state.doc.lineAt(pos).to);
    const typed = state.sliceDoc(place.from, place.to);
    // Enter after a whole value starts a line, as it always does.
    if (!explicit && !place.isKey && words.includes(typed)) return null;
    const taken = place.isKey ? [...place.siblings.keys()] : place.items;
    const options = words
      .filter((word) => !taken.includes(word))
      .map((word): Completion => {
        const info = what === "value" ? undefined : meaning(word, place.path);
        return { label: word, info, apply: written(word, place, rest) };
      });
    return { from: place.from, options: place.to > pos ? options.map(overWord(place.to - pos)) : options };
  };
  return [
    autocompletion({
      override: [source],
      icons: false,
      compareCompletions: (a, b) => a.label.localeCompare(b.label, "en", { numeric: true }),
    }),
    keymap.of([{ key: "Tab", run: acceptCompletion }]),
  ];
}

/** `rest` is what follows the word on its line. */
function written(word: string, { isKey, quoted, path }: Place, rest: string): string {
  if (quoted) return word;
  if (isKey) return /^\s*:/.test(rest) ? word : `${word}: `;
  const value = NEEDS_QUOTES.test(word) ? `"${word}"` : word;
  return path.at(-1) === "values" ? `[${value}]` : value;
}

/** Also replaces the word's last `length` characters, which lie after the cursor. */
function overWord(length: number): (option: Completion) => Completion {
  return (option) => ({
    ...option,
    apply: (view, _, from, to) => {
      const insert = String(option.apply);
      const selection = { anchor: from + insert.length };
      view.dispatch({ changes: { from, to: to + length, insert }, selection, userEvent: "input.complete" });
    },
  });
}
