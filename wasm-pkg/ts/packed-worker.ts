// The package's `dryfit/worker`, which loads its own files.

import { Engine } from "./engine.ts";
import { packed } from "./packed.ts";
import type { Request } from "./protocol.ts";
import { serve } from "./serve.ts";

const engine = new Engine(packed);
let queue = Promise.resolve();

// In turn, since a reply does not say which request it answers.
self.addEventListener("message", ({ data }: MessageEvent<Request>) => {
  queue = queue.then(() => serve(engine, data));
});
