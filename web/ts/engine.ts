// What `src/engine.rs` calls.

import { Client } from "../../wasm-pkg/ts/client.ts";
import type { Request } from "../../wasm-pkg/ts/protocol.ts";

const client = new Client(new URL("engine/worker.js", import.meta.url));

export function ask(request: Request): Promise<string | undefined> {
  return client.ask(request);
}
