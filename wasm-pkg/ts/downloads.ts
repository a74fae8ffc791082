// The engine's files. Each is fetched once and kept, so that a new worker starts without the network.

import type { Build } from "./builds.ts";

export class Downloads {
  readonly #script: URL;
  readonly #kept = new Map<string, Promise<unknown>>();

  /** The other files lie beside the worker's script. */
  constructor(script: URL) {
    this.#script = script;
  }

  /** A `blob:` URL, which a page of any origin can start a worker from. */
  script(build: Build): Promise<string> {
    return this.#once(build === "full" ? "full/worker.js" : this.#script.href, async (response) =>
      URL.createObjectURL(new Blob([await response.text()], { type: "text/javascript" })),
    );
  }

  module(build: Build): Promise<WebAssembly.Module> {
    return this.#once(build === "full" ? "full/dryfit.wasm" : "dryfit.wasm", async (response) =>
      response.headers.get("content-type") === "application/wasm"
        ? WebAssembly.compileStreaming(response)
        : WebAssembly.compile(await response.arrayBuffer()),
    );
  }

  catalog(region: string): Promise<string> {
    return this.#once(`catalogs/${encodeURIComponent(region)}.txt`, (response) => response.text());
  }

  /** A failed download is tried again by the next call. */
  #once<T>(path: string, read: (response: Response) => Promise<T>): Promise<T> {
    let file = this.#kept.get(path) as Promise<T> | undefined;
    if (!file) {
      file = download(path, this.#script).then(read);
      this.#kept.set(path, file);
      file.catch(() => this.#kept.delete(path));
    }
    return file;
  }
}

/** Rejects with a message that names the file. */
export async function download(path: string, base: URL | string): Promise<Response> {
  const response = await fetch(new URL(path, base)).catch((cause: unknown) => {
    throw new Error(`could not load ${path}: the network failed`, { cause });
  });
  if (!response.ok) throw new Error(`could not load ${path}: HTTP ${response.status}`);
  return response;
}
