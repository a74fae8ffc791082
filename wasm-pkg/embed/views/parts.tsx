// What several views draw.

import type { ComponentChild, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Location, Plan } from "../../ts/types.ts";
import { count } from "../format.ts";
import type { Question, Session } from "../session.tsx";

export interface ViewProps {
  session: Session;
  plan: Plan;
  /** The one that the plan answers. */
  question: Question;
}

export function Bar({ share }: { share: number }): VNode {
  return (
    <span class="bar" aria-hidden="true">
      {share > 0 && <span style={{ width: `${Math.min(share, 1) * 100}%` }} />}
    </span>
  );
}

/** The first few items, and a button for more if there are any. `weight` is how many nouns an item is. */
export function useFirst<T>(
  items: T[],
  few: number,
  noun: string,
  weight: (item: T) => number = () => 1,
): [T[], ComponentChild] {
  const [times, setTimes] = useState(1);
  const limit = few * times;
  const hidden = items.slice(limit).reduce((sum, item) => sum + weight(item), 0);
  const more = hidden > 0 && (
    <button type="button" class="link more" onClick={() => setTimes(times * 4)}>
      {count(hidden, `more ${noun}`)}
    </button>
  );
  return [items.slice(0, limit), more];
}

export function Line({ session, location }: { session: Session; location: Location | null }): VNode | null {
  if (!location) return null;
  return (
    <button type="button" class="link line" onClick={() => session.editor.select(location)}>
      line {location.line}
    </button>
  );
}

export function Failure({ error, retry }: { error: Error; retry(): void }): VNode {
  return (
    <div class="failure">
      <p>
        <strong>{error.name === "CrashError" ? "The engine crashed: " : "No answer: "}</strong>
        {error.message}
      </p>
      <button type="button" onClick={retry}>
        Try again
      </button>
    </div>
  );
}
