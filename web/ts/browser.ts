// What `src/browser.rs` calls.

import { decodeLink, encodeLink } from "../../wasm-pkg/ts/link.ts";

export { onFiles, pickFiles } from "./files.ts";
export { makeSplitter } from "./splitter.ts";
export { onTheme, switchTheme } from "./theme.ts";

/** The build fills it in. */
declare const EXAMPLES_JSON: string;

export function examplesJson(): string {
  return EXAMPLES_JSON;
}

export async function readLink(): Promise<string | undefined> {
  // A link that is copied out of a sentence often brings its punctuation, and none ends in any.
  const shared = await decodeLink(location.hash.replace(/[.,;:!?)\]]{1,4}$/, ""));
  return shared && toRust({ text: shared.text, options: JSON.stringify(shared.options) });
}

/** Rust's strings cannot hold half a surrogate pair, which the encoder replaces. */
function toRust(link: { text: string; options: string }): string {
  return JSON.stringify({ ...link, text: new TextDecoder().decode(new TextEncoder().encode(link.text)) });
}

export async function writeLink(text: string, options: string): Promise<string> {
  return new URL(
    location.pathname + (await encodeLink({ text, options: JSON.parse(options) })),
    location.href,
  ).href;
}

export async function fetchText(path: string): Promise<string> {
  const response = await fetch(path, { cache: "no-store" });
  const text = await response.text();
  if (response.ok) return text;
  // The controller gives its reason as plain text.
  const isReason = response.headers.get("content-type")?.startsWith("text/plain");
  throw new Error((isReason && text.trim().replace(/\.$/, "")) || `${path} gave status ${response.status}`);
}

export function forgetLink(): void {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
}

export function changedFields(usual: string, actual: string): string {
  const defaults: Record<string, unknown> = JSON.parse(usual);
  const differs = ([key, value]: [string, unknown]) =>
    JSON.stringify(value) !== JSON.stringify(defaults[key]);
  return JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(actual)).filter(differs)));
}

export async function copy(text: string): Promise<void> {
  await navigator.clipboard.writeText(text);
}

export function downloadJson(name: string, json: string): void {
  const text = `${JSON.stringify(JSON.parse(json), null, 2)}\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  // Safari reads it later than the click.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
