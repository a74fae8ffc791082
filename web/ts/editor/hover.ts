// Says what the field or label under the pointer means, and which values a label has in the region.

import type { Extension } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import type { Vocabulary } from "../../../wasm-pkg/ts/types.ts";
import { element } from "./element.ts";
import { meaning } from "./glossary.ts";
import { placeAt } from "./place.ts";

const MOST_VALUES = 12;

export function hover(vocabulary: () => Promise<Vocabulary | undefined>): Extension {
  return hoverTooltip(
    async ({ state }, pos) => {
      const place = placeAt(state.doc, pos);
      if (!place) return null;
      const word = state.sliceDoc(place.from, place.to);
      // Of values, only a label's key has a meaning of its own.
      if (!place.isKey && !word.includes("/")) return null;
      const known = word.includes("/") ? await vocabulary() : undefined;
      const lines = [meaning(word, place.path), known && valuesOf(word, known)].filter(
        (it) => it !== undefined,
      );
      if (lines.length === 0) return null;

      const dom = element("div", element("code", word), ...lines.map((line) => element("p", line)));
      dom.className = "meaning";
      return { pos: place.from, end: place.to, create: () => ({ dom }) };
    },
    { hideOnChange: true },
  );
}

function valuesOf(label: string, { region, labels }: Vocabulary): string | undefined {
  const values = labels.find(({ key }) => key === label)?.values ?? [];
  if (values.length === 0) return undefined;
  const more = values.length - MOST_VALUES;
  const rest = more > 0 ? ` and ${more.toLocaleString("en")} more` : "";
  return `In ${region}: ${values.slice(0, MOST_VALUES).join(", ")}${rest}.`;
}
