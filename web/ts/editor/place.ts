// Where in a manifest the cursor is: which object, which field, and beside what.

import { yamlLanguage } from "@codemirror/lang-yaml";
import type { Text } from "@codemirror/state";
import type { SyntaxNode } from "@lezer/common";

export interface Place {
  kind: string | undefined;
  apiVersion: string | undefined;
  /** From the object's top to the key's mapping, or to the value. `*` is a list's item. */
  path: string[];
  isKey: boolean;
  /** The nearest mapping's other keys, with those values that are plain. */
  siblings: Map<string, string>;
  /** The other items of the value's list. */
  items: string[];
  /** The word under the cursor, without its quotes. */
  from: number;
  to: number;
  quoted: boolean;
}

const WORD = /[\w./@-]/;
const BOUNDARY = /^(---|\.\.\.|```)/;
/** Each way from the cursor. A longer document is a dump, and too slow to parse at a keystroke. */
const MOST_LINES = 2000;

export function placeAt(doc: Text, pos: number): Place | undefined {
  const line = doc.lineAt(pos);
  const [first, last] = [edge(doc, line.number, -1), edge(doc, line.number, 1)];
  if (BOUNDARY.test(line.text) || !first || !last) return undefined;

  let [start, end] = [pos - line.from, pos - line.from];
  while (WORD.test(line.text.charAt(start - 1))) start--;
  while (WORD.test(line.text.charAt(end))) end++;
  const [before, after] = [line.text.slice(0, start), line.text.slice(end)];
  // A list's dash, or the spot right after a colon, where a word would join the key.
  if (line.text.charAt(start) === "-" || before.endsWith(":")) return undefined;

  // A half-typed line is not YAML yet, so a whole word stands in, and one alone on its line is a key.
  const isAlone = /^\s*(- +)*$/.test(before) && /^\s*(#.*)?$/.test(after);
  const quote = /["']$/.exec(before)?.[0];
  const closing = isAlone ? ": " : quote && !after.includes(quote) ? quote : "";
  const head = doc.sliceString(doc.line(first).from, line.from + start);
  const text = `${head}x${closing}${doc.sliceString(line.from + end, doc.line(last).to)}`;

  const word = yamlLanguage.parser.parse(text).resolveInner(head.length, 1);
  if (word.name !== (quote ? "QuotedLiteral" : "Literal") || word.from !== head.length - (quote ? 1 : 0)) {
    return undefined;
  }
  return {
    ...surroundings(word, text),
    from: line.from + start,
    to: line.from + end,
    quoted: Boolean(quote),
  };
}

/** The document's first or last line. */
function edge(doc: Text, from: number, step: 1 | -1): number | undefined {
  for (let line = from; Math.abs(line - from) < MOST_LINES; line += step) {
    const next = line + step;
    if (next < 1 || next > doc.lines || BOUNDARY.test(doc.line(next).text)) return line;
  }
  return undefined;
}

function surroundings(word: SyntaxNode, text: string): Omit<Place, "from" | "to" | "quoted"> {
  const scalar = (node: SyntaxNode | null | undefined) =>
    node?.name === "Literal" || node?.name === "QuotedLiteral"
      ? text.slice(node.from, node.to).replace(/^["']|["']$/g, "")
      : "";
  const keyOf = (pair: SyntaxNode) => scalar(pair.getChild("Key")?.lastChild);
  const others = (node: SyntaxNode) =>
    node.parent?.getChildren(node.name).filter(({ from }) => from !== node.from) ?? [];
  const entries = (pair: SyntaxNode) => new Map(others(pair).map((it) => [keyOf(it), scalar(it.lastChild)]));

  /** The pairs and items that hold the word, the outermost first. */
  const steps: SyntaxNode[] = [];
  for (let node = word.parent; node; node = node.parent) {
    if (node.name === "Pair" || node.name === "Item") steps.unshift(node);
  }
  const names = steps.map((step) => (step.name === "Item" ? "*" : keyOf(step)));
  // In a list of objects, each item is one.
  const top = names[0] === "items" && names[1] === "*" && steps[2] ? 2 : 0;
  const object = steps[top] && entries(steps[top]);

  // The colon that was added makes a mapping of what, in a list of values, is a value.
  const isValue = names.at(-2) === "*" && names.at(-3) === "values";
  const isKey = word.parent?.name === "Key";
  const own = isKey && isValue ? steps.slice(0, -1) : steps;
  const [pair, item] = [own.findLast(({ name }) => name === "Pair"), own.at(-1)];
  return {
    kind: object?.get("kind"),
    apiVersion: object?.get("apiVersion"),
    path: names.slice(top, isKey ? -1 : undefined),
    isKey: isKey && !isValue,
    siblings: pair ? entries(pair) : new Map(),
    items: item?.name === "Item" ? others(item).map((it) => scalar(it.lastChild)) : [],
  };
}
