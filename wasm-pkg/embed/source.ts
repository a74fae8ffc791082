// Reads the YAML inside an element, however a docs generator has dressed it up.

/** Copy buttons, and the line numbers of Pygments, Chroma, Rouge, highlight.js and Expressive Code. */
const DECORATION =
  "button,script,style,[aria-hidden=true],.linenos,.lineno,.lnt,.ln,.rouge-gutter,.hljs-ln-numbers,.gutter";

/** The text of each code block, or without one, the element's own. */
export function inlineBlocks(element: Element): string[] {
  const blocks = [...element.querySelectorAll("pre:not(pre pre)")].filter(
    (block) => !element.contains(block.closest(DECORATION)),
  );
  return (blocks.length > 0 ? blocks : [element]).map((block) => dedent(textOf(block)));
}

/** Several code blocks are several documents. */
export function joined(blocks: string[]): string {
  return blocks.filter(Boolean).join("\n---\n");
}

function textOf(node: Node): string {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || node.matches(DECORATION)) return "";
  if (node.matches("br")) return "\n";
  const text = [...node.childNodes].map(textOf).join("");
  // Some highlighters end a line by its element alone.
  return node.matches("div,tr") && !text.endsWith("\n") ? `${text}\n` : text;
}

/** Takes off the indentation and the blank lines that belong to the HTML around it. */
function dedent(text: string): string {
  const lines = text
    .replace(/^\s*\n/, "")
    .trimEnd()
    .split("\n");
  const indent = lines.reduce(
    (least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least),
    1e9,
  );
  return lines.map((line) => line.slice(indent)).join("\n");
}
