// The npm package's files are JavaScript modules, imported on demand. Every bundler and runtime can
// follow an import, while each has its own rules for a `.wasm` file or a URL.

import { builds, catalogs } from "dryfit:packed";
import type { Build } from "./builds.ts";
import { Engine } from "./engine.ts";

/** There the files are on disk, so only speed counts. */
const IN_NODE = typeof globalThis.process?.versions?.node === "string";

function packedEngine(build: Build): Engine {
  return new Engine({
    async start() {
      const [bindings, packed] = await Promise.all([builds[build].bindings(), builds[build].module()]);
      await bindings.default({ module_or_path: await unpack(packed.default) });
      return bindings;
    },
    async catalog(region) {
      const load = catalogs[region];
      if (!load) throw new Error(`the package has no snapshot for ${region}`);
      return (await load()).default;
    },
  });
}

function unpack(base64: string): Promise<ArrayBuffer> {
  const gzip = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
  return new Response(new Blob([gzip]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

const [compact, full] = [packedEngine("compact"), packedEngine("full")];

/** Once the full one has loaded, it serves every call. */
export function engineFor(needsFull: boolean): Engine {
  return needsFull || IN_NODE || full.hasStarted ? full : compact;
}
