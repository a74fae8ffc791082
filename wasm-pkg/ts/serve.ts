// Answers requests in a worker.

import type { Catalog, Simulation } from "../generated/dryfit.js";
import { compare } from "./diff.ts";
import type { Engine } from "./engine.ts";
import type { CatalogSummary, Reply, Request } from "./protocol.ts";
import type { Source } from "./types.ts";

/** The newest value, which lives in the engine's memory until another takes its place. */
class Newest<T extends { free(): void }> {
  #kept: { engine: Engine; key: string; value: T } | undefined;

  async get(engine: Engine, key: string, make: () => Promise<T>): Promise<T> {
    if (this.#kept?.key !== key || this.#kept.engine !== engine) {
      this.#kept?.value.free();
      this.#kept = undefined;
      this.#kept = { engine, key, value: await make() };
    }
    return this.#kept.value;
  }
}

/** Kept so that explaining a plan does not run it again. */
const simulations = new Newest<Simulation>();
const snapshots = new Newest<Catalog>();

async function answer(engine: Engine, request: Request): Promise<string> {
  const { sources, options, catalog: snapshot, report } = request;
  const read = async (manifests: Source[]) => {
    const own =
      typeof snapshot === "string" && snapshots.get(engine, snapshot, () => engine.parseCatalog(snapshot));
    return engine.read(manifests, options, own ? await own : undefined);
  };
  const simulation = () =>
    simulations.get(engine, JSON.stringify([sources, options, snapshot]), async () => {
      const [input, catalog] = await read(sources);
      return input.simulate(catalog);
    });
  const catalog = async () => {
    const [input, catalog] = await read(sources);
    input.free();
    return catalog;
  };

  switch (report.kind) {
    case "plan":
      return (await simulation()).plan();
    case "explain":
      return (await simulation()).explain(JSON.stringify(report.query));
    case "types":
      return (await simulation()).types();
    case "consolidate":
      return (await simulation()).consolidate(report.at);
    case "fix": {
      const [input, catalog] = await read(sources);
      return input.fix(catalog, report.assume ?? false);
    }
    case "diff":
      return compare(
        () => read(report.before),
        () => read(sources),
      );
    case "export":
      return engine.export(sources, options);
    case "vocabulary":
      return (await catalog()).vocabulary();
    case "catalog": {
      const { region, currency, typeCount } = await catalog();
      return JSON.stringify({ region, currency, types: typeCount } satisfies CatalogSummary);
    }
  }
}

export function reply(message: Reply): void {
  self.postMessage(message);
}

/** `choose` may throw on a malformed request, which is answered like any other fault. */
export async function serve(choose: () => Engine, request: Request): Promise<void> {
  try {
    const engine = choose();
    await engine.ready();
    reply({ kind: "started" });
    reply({ kind: "report", json: await answer(engine, request) });
  } catch (error) {
    // A panic traps, and a stack overflow is a RangeError; the engine's own refusals are plain Errors.
    const refused = error instanceof Error && error.name === "Error";
    reply(refused ? { kind: "error", message: error.message } : { kind: "crash", message: String(error) });
  }
}
