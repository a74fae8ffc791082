// Which lines differ between two texts.

/** Past this many pairs of lines, all between the first and the last change count as changed. */
const MOST_PAIRS = 250_000;

/** The lines, from 0, that are not in the longest run that both texts share in order. */
export function changedLines(before: string, after: string): { removed: number[]; added: number[] } {
  const [old, next] = [linesOf(before), linesOf(after)];
  let start = 0;
  while (start < old.length && old[start] === next[start]) start++;
  while (Math.min(old.length, next.length) > start && old.at(-1) === next.at(-1)) {
    old.pop();
    next.pop();
  }
  const [a, b] = [old.slice(start), next.slice(start)];
  const shared = a.length * b.length <= MOST_PAIRS ? sharedLengths(a, b) : () => 0;
  const [removed, added]: [number[], number[]] = [[], []];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (a[i] === b[j]) [i, j] = [i + 1, j + 1];
    else if (j === b.length || (i < a.length && shared(i + 1, j) >= shared(i, j + 1)))
      removed.push(start + i++);
    else added.push(start + j++);
  }
  return { removed, added };
}

function linesOf(text: string): string[] {
  return text.trim() ? text.trimEnd().split("\n") : [];
}

/** Gives how many lines `a` from `i` on and `b` from `j` on share. */
function sharedLengths(a: string[], b: string[]): (i: number, j: number) => number {
  const width = b.length + 1;
  const table = new Uint16Array((a.length + 1) * width);
  const shared = (i: number, j: number) => table[i * width + j] ?? 0;
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      table[i * width + j] =
        a[i] === b[j] ? shared(i + 1, j + 1) + 1 : Math.max(shared(i + 1, j), shared(i, j + 1));
    }
  }
  return shared;
}
