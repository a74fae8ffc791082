// The page's side of the worker: only the newest request counts.

import type { Reply, Request } from "./protocol.ts";

/** How long a run that nobody waits for may hold up the next one. A restart costs less than this. */
const PATIENCE_MS = 1000;

/** The worker died. The next request starts a new one. */
export class CrashError extends Error {
  override name = "CrashError";
}

interface Job {
  request: Request;
  resolve(json: string | undefined): void;
  reject(error: Error): void;
}

export class Client {
  readonly #script: URL;
  #worker: Worker | undefined;
  #running: Job | undefined;
  #waiting: Job | undefined;
  #patience: ReturnType<typeof setTimeout> | undefined;
  #overdue = false;

  constructor(script: URL) {
    this.#script = script;
  }

  /** Resolves to the report as JSON text, or to nothing if a later request took its place. */
  ask(request: Request): Promise<string | undefined> {
    return new Promise((resolve, reject) => {
      this.#running?.resolve(undefined);
      this.#waiting?.resolve(undefined);
      this.#waiting = { request, resolve, reject };
      this.#advance();
    });
  }

  #advance(): void {
    if (!this.#waiting) return;
    if (this.#overdue) this.#stop();
    if (this.#running) return;
    this.#running = this.#waiting;
    this.#waiting = undefined;
    this.#worker ??= this.#start();
    this.#worker.postMessage(this.#running.request);
  }

  #start(): Worker {
    const worker = new Worker(this.#script, { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Reply>) => this.#receive(data);
    worker.onerror = ({ message }) =>
      this.#receive({ kind: "crash", message: message ?? "the worker's script could not be loaded" });
    return worker;
  }

  #receive(reply: Reply): void {
    switch (reply.kind) {
      case "started":
        this.#patience = setTimeout(() => {
          this.#overdue = true;
          this.#advance();
        }, PATIENCE_MS);
        return;
      case "report":
        this.#running?.resolve(reply.json);
        break;
      case "error":
        this.#running?.reject(new Error(reply.message));
        break;
      case "crash":
        this.#running?.reject(new CrashError(reply.message));
        this.#stop();
        break;
    }
    this.#finish();
    this.#advance();
  }

  #finish(): void {
    clearTimeout(this.#patience);
    this.#overdue = false;
    this.#running = undefined;
  }

  #stop(): void {
    if (this.#worker) {
      // A reply that is already on its way must not be taken for the next request's.
      this.#worker.onmessage = null;
      this.#worker.onerror = null;
      this.#worker.terminate();
    }
    this.#worker = undefined;
    this.#finish();
  }
}
