// The earlier text of a demo that shows a change.

import { changedLines } from "./changed-lines.ts";
import { Editor } from "./editor.ts";

export class Before {
  readonly source: string;
  readonly editor: Editor;
  /** How many lines the later text drops, and how many it brings. */
  removed = 0;
  added = 0;

  constructor(root: ShadowRoot, source: string) {
    this.source = source;
    this.editor = new Editor(root, "Earlier text");
    this.editor.open(source);
    this.editor.setReadOnly(true);
  }

  /** Marks the lines that `after` drops, and gives those that it brings. */
  compareWith(after: string): number[] {
    const { removed, added } = changedLines(this.editor.text, after);
    [this.removed, this.added] = [removed.length, added.length];
    this.editor.markLines(removed, "removed");
    return added;
  }
}
