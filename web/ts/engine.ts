// The page's one worker: what `src/engine.rs` calls, and the editor's vocabulary.

import { Client } from "../../wasm-pkg/ts/client.ts";
import type { Request } from "../../wasm-pkg/ts/protocol.ts";
import type { Vocabulary } from "../../wasm-pkg/ts/types.ts";

const client = new Client(new URL("engine/worker.js", import.meta.url));

let tellAnswered: () => void;
/** Resolves once the engine has given its first report. */
export const answered = new Promise<void>((resolve) => {
  tellAnswered = resolve;
});

export async function ask(request: Request, lane: string): Promise<string | undefined> {
  const json = await client.ask(request, lane);
  if (json !== undefined) tellAnswered();
  return json;
}

export function cancel(): void {
  client.cancel();
}

/** If it fails, the request that needs the catalog tries again and says so. */
export function preload(region: string): void {
  client.preload(region).catch(() => {});
}

let source: { region: string; catalog?: string; words?: Promise<Vocabulary | undefined> } | undefined;

export function suggestedRegion(): string | undefined {
  return source?.region;
}

export function suggestFrom(region: string, catalog?: string): void {
  if (source?.region !== region || source.catalog !== catalog) source = { region, catalog };
}

/** Of the last plan's catalog. It is asked for when it is first wanted, and again if that failed. */
export async function vocabulary(): Promise<Vocabulary | undefined> {
  const current = source;
  if (!current) return undefined;
  const { region, catalog } = current;
  current.words ??= client
    .ask({ sources: [], options: { region }, catalog, report: { kind: "vocabulary" } })
    .then(
      (json) => (json === undefined ? undefined : JSON.parse(json)),
      () => undefined,
    );
  const words = await current.words;
  if (!words) current.words = undefined;
  return words;
}
