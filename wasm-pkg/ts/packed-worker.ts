// The package's `dryfit/worker`, which loads its own files.

import { needsFull } from "./builds.ts";
import { engineFor } from "./packed.ts";
import type { Request } from "./protocol.ts";
import { serve } from "./serve.ts";

let queue = Promise.resolve();

// In turn, since a reply does not say which request it answers.
self.addEventListener("message", ({ data }: MessageEvent<Request>) => {
  queue = queue.then(() => serve(() => engineFor(needsFull(data.report.kind, data.options)), data));
});
