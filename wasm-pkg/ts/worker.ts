// The site's worker, which `client.ts` starts and hands its files.

import { Catalog, exportSources, Input, initSync, regions } from "../generated/dryfit.js";
import { Engine } from "./engine.ts";
import type { Request } from "./protocol.ts";
import { reply, serve } from "./serve.ts";

/** The worker fetches nothing. The page hands it its files, and keeps them for the next worker. */
export type Delivery =
  | { file: "module"; module: WebAssembly.Module }
  | { file: "catalog"; text: string }
  | { file: "missing"; message: string };

let module: WebAssembly.Module;
let wanted: { resolve(text: string): void; reject(error: Error): void } | undefined;

const engine = new Engine({
  async start() {
    initSync({ module });
    return { Catalog, exportSources, Input, regions };
  },
  catalog: (region) =>
    new Promise((resolve, reject) => {
      wanted = { resolve, reject };
      reply({ kind: "need", region });
    }),
});

self.addEventListener("message", ({ data }: MessageEvent<Request | Delivery>) => {
  if (!("file" in data)) void serve(() => engine, data);
  else if (data.file === "module") module = data.module;
  else if (data.file === "catalog") wanted?.resolve(data.text);
  else wanted?.reject(new Error(data.message));
});
