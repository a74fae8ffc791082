// The page's side of the worker. Requests wait in lanes, and in each lane only the newest counts.

import { type Build, needsFull } from "./builds.ts";
import { Downloads } from "./downloads.ts";
import type { Reply, Request } from "./protocol.ts";
import type { Delivery } from "./worker.ts";

/** How long a run that nobody waits for may hold up the next one. A restart costs less than this. */
const PATIENCE_MS = 1000;

/** The worker died. The next request starts a new one. */
export class CrashError extends Error {
  override name = "CrashError";
}

interface Job {
  request: Request;
  lane: string;
  /** Nobody waits for its report any more. */
  abandoned?: true;
  /** It has been put off once for the full engine. */
  hasWaited?: true;
  resolve(json: string | undefined): void;
  reject(error: unknown): void;
}

function usualLane({ report: { kind } }: Request): string {
  return kind === "plan" || kind === "explain" || kind === "types" ? "answer" : kind;
}

export class Client {
  readonly #downloads: Downloads;
  /** In the order of their turns. */
  #waiting: Job[] = [];
  readonly #putAside = new Set<Job>();
  #worker: Worker | undefined;
  /** Of the worker. Once the full one has loaded, it serves every request. */
  #build: Build = "compact";
  #running: Job | undefined;
  #patience: ReturnType<typeof setTimeout> | undefined;
  #overdue = false;

  /** Starts to load the engine. If that fails, the first request tries again and reports it. */
  constructor(script: URL) {
    this.#downloads = new Downloads(script);
    this.#load("compact").catch(() => {});
  }

  /** Resolves to the report as JSON text, or to nothing if it was cancelled or a later one took its lane. */
  ask(request: Request, lane: string = usualLane(request)): Promise<string | undefined> {
    return new Promise((resolve, reject) => {
      this.#abandon(lane);
      this.#waiting.push({ request, lane, resolve, reject });
      this.#advance();
    });
  }

  /** Drops the requests of one lane, or of all, and ends their run at once. */
  cancel(lane?: string): void {
    this.#abandon(lane);
    if (this.#running?.abandoned) this.#stop();
    this.#advance();
  }

  /** Fetches a shipped catalog ahead of need. */
  async preload(region: string): Promise<void> {
    await this.#downloads.catalog(region);
  }

  #abandon(lane: string | undefined): void {
    for (const job of [this.#running, ...this.#waiting, ...this.#putAside]) {
      if (!job || (lane !== undefined && job.lane !== lane)) continue;
      job.abandoned = true;
      job.resolve(undefined);
    }
    this.#waiting = this.#waiting.filter((job) => !job.abandoned);
  }

  #advance(): void {
    if (this.#waiting.length === 0) return;
    if (this.#overdue && this.#running?.abandoned) this.#stop();
    if (this.#running) return;
    this.#running = this.#waiting.shift();
    if (this.#running) void this.#send(this.#running);
  }

  async #send(job: Job): Promise<void> {
    try {
      const build = needsFull(job.request.report.kind, job.request.options) ? "full" : this.#build;
      if (!this.#worker || build !== this.#build) {
        const loading = this.#load(build);
        // A keystroke need not wait for this download.
        if (build !== this.#build && this.#worker && !job.hasWaited) return this.#putOff(job, loading);
        const files = await loading;
        if (this.#running !== job) return;
        this.#worker?.terminate();
        [this.#worker, this.#build] = [this.#start(...files), build];
      }
      this.#worker.postMessage(job.request);
    } catch (error) {
      if (this.#running !== job) return;
      job.reject(error);
      this.#finish();
      this.#advance();
    }
  }

  /** Lets other requests go first, until the download has ended either way. */
  #putOff(job: Job, loading: Promise<unknown>): void {
    job.hasWaited = true;
    this.#putAside.add(job);
    this.#finish();
    this.#advance();
    const resume = () => {
      this.#putAside.delete(job);
      if (!job.abandoned) this.#waiting.push(job);
      this.#advance();
    };
    loading.then(resume, resume);
  }

  #load(build: Build): Promise<[string, WebAssembly.Module]> {
    return Promise.all([this.#downloads.script(build), this.#downloads.module(build)]);
  }

  #start(script: string, module: WebAssembly.Module): Worker {
    const worker = new Worker(script, { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Reply>) => this.#receive(data, worker);
    worker.onerror = ({ message }) => {
      const refusal = "the worker could not start; the page's policy should allow `worker-src blob:`";
      this.#receive({ kind: "crash", message: message ?? refusal }, worker);
    };
    worker.postMessage({ file: "module", module } satisfies Delivery);
    return worker;
  }

  #receive(reply: Reply, worker: Worker): void {
    switch (reply.kind) {
      case "started":
        this.#patience = setTimeout(() => {
          this.#overdue = true;
          this.#advance();
        }, PATIENCE_MS);
        return;
      case "need":
        this.#downloads.catalog(reply.region).then(
          (text) => worker.postMessage({ file: "catalog", text } satisfies Delivery),
          ({ message }: Error) => worker.postMessage({ file: "missing", message } satisfies Delivery),
        );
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
