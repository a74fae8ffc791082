// The site's worker, which `client.ts` starts and hands its files.

import { Engine } from "./engine.ts";
import type { Delivery, Request } from "./protocol.ts";
import { reply, serve } from "./serve.ts";

let module: WebAssembly.Module;
let wanted: { resolve(text: string): void; reject(error: Error): void } | undefined;

const engine = new Engine({
  module: async () => module,
  catalog: (region) =>
    new Promise((resolve, reject) => {
      wanted = { resolve, reject };
      reply({ kind: "need", region });
    }),
});

self.addEventListener("message", ({ data }: MessageEvent<Request | Delivery>) => {
  if (!("file" in data)) void serve(engine, data);
  else if (data.file === "module") module = data.module;
  else if (data.file === "catalog") wanted?.resolve(data.text);
  else wanted?.reject(new Error(data.message));
});
