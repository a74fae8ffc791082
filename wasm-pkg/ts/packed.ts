// The npm package's files are JavaScript modules, imported on demand. Every bundler and runtime can
// follow an import, while each has its own rules for a `.wasm` file or a URL.

import { catalogs, module } from "dryfit:packed";
import type { Files } from "./engine.ts";

export const packed: Files = {
  async module() {
    const gzip = Uint8Array.from(atob((await module()).default), (char) => char.charCodeAt(0));
    return new Response(new Blob([gzip]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  },
  async catalog(region) {
    const load = catalogs[region];
    if (!load) throw new Error(`the package has no snapshot for ${region}`);
    return (await load()).default;
  },
};
