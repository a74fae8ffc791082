// Share links. They are a stored format: every later release must open what this one writes.
//
// Version 1 is `#share=1.DATA`. DATA is the JSON `{ text, options }`, as UTF-8, in zlib's format,
// in base64url without padding. A fragment is never sent to a server.

import type { Options } from "./types.ts";

export interface Shared {
  text: string;
  options: Options;
}

/** The message is for the user. */
export class LinkError extends Error {
  override name = "LinkError";
  readonly reason: "damaged" | "oversized" | "newer";

  constructor(reason: LinkError["reason"], message: string) {
    super(message);
    this.reason = reason;
  }
}

const PREFIX = "#share=";
const VERSION = 1;
/** Firefox refuses a longer address. */
const MAX_CHARACTERS = 1_000_000;
const MAX_BYTES = 16 * 1024 * 1024;
/** A slice is inflated whole, to at most a thousand times its size, before the cap can be checked. */
const SLICE_BYTES = 1024;

/** Gives a fragment, with its `#`, to put after the playground's address. */
export async function encodeLink({
  text,
  options = {},
}: {
  text: string;
  options?: Options;
}): Promise<string> {
  let json = JSON.stringify({ text, options });
  for (;;) {
    const plain = new Blob([json]);
    if (plain.size > MAX_BYTES) throw tooLargeToShare();
    const packed = await new Response(plain.stream().pipeThrough(new CompressionStream("deflate"))).blob();
    const data = toBase64(new Uint8Array(await packed.arrayBuffer()));
    if (data.length > MAX_CHARACTERS) throw tooLargeToShare();
    // Chat and Markdown take a last `-` or `_` for punctuation. A space changes the checksum.
    if (!/[-_]$/.test(data)) return `${PREFIX}${VERSION}.${data}`;
    json += " ";
  }
}

/** Takes an address or its fragment. Gives nothing if that is no share link, and rejects with a `LinkError`. */
export async function decodeLink(link: string): Promise<Shared | undefined> {
  const fragment = link.slice(Math.max(0, link.indexOf("#")));
  if (!fragment.startsWith(PREFIX)) return undefined;
  const [head, version] = /^#share=([1-9]\d*)\./.exec(fragment) ?? [];
  if (!head) throw damaged();
  if (Number(version) > VERSION) {
    throw new LinkError("newer", "This link was made by a newer dryfit. Reload the page to update it.");
  }
  const data = fragment.slice(head.length);
  if (data.length > MAX_CHARACTERS) throw tooLargeToOpen();
  try {
    const { text, options = {} } = JSON.parse(await inflate(fromBase64(data)));
    if (typeof text === "string" && options?.constructor === Object) return { text, options };
  } catch (error) {
    if (error instanceof LinkError) throw error;
  }
  throw damaged();
}

async function inflate(packed: Uint8Array<ArrayBuffer>): Promise<string> {
  let at = 0;
  const slices = new ReadableStream<BufferSource>({
    pull(controller) {
      if (at >= packed.length) return controller.close();
      controller.enqueue(packed.subarray(at, at + SLICE_BYTES));
      at += SLICE_BYTES;
    },
  });
  const reader = slices.pipeThrough(new DecompressionStream("deflate")).getReader();
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let text = "";
  let size = 0;
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    size += part.value.length;
    if (size > MAX_BYTES) {
      await reader.cancel();
      throw tooLargeToOpen();
    }
    text += decoder.decode(part.value, { stream: true });
  }
  return text + decoder.decode();
}

function toBase64(bytes: Uint8Array): string {
  const binary = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function fromBase64(data: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(data.replaceAll("-", "+").replaceAll("_", "/")), (char) => char.charCodeAt(0));
}

function damaged(): LinkError {
  return new LinkError("damaged", "This link is damaged. It may have been cut short when it was copied.");
}

function tooLargeToOpen(): LinkError {
  return new LinkError("oversized", "This link is too large to open. Ask for the manifests as a file.");
}

function tooLargeToShare(): LinkError {
  return new LinkError("oversized", "This text is too large for a link. Share it as a file.");
}
