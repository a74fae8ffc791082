// The WebAssembly module and its catalogs, wherever their files come from.

import type * as wasm from "../generated/dryfit.js";
import type { Manifests, Options, Region } from "./types.ts";

/** Each build has its own. */
type Bindings = Pick<typeof wasm, "Catalog" | "Input" | "exportSources" | "regions">;

export interface Files {
  /** Instantiates the module. */
  start(): Promise<Bindings>;
  /** Only asked for a region that has a snapshot. */
  catalog(region: string): Promise<string>;
}

export class Engine {
  readonly #files: Files;
  readonly #catalogs = new Map<string, Promise<wasm.Catalog>>();
  #loading: Promise<Bindings> | undefined;
  hasStarted = false;

  constructor(files: Files) {
    this.#files = files;
  }

  /** Loads the module, once. A failed load is tried again by the next call. */
  async ready(): Promise<Bindings> {
    this.#loading ??= this.#files.start().catch((error: unknown) => {
      this.#loading = undefined;
      throw error;
    });
    const bindings = await this.#loading;
    this.hasStarted = true;
    return bindings;
  }

  async regions(): Promise<Region[]> {
    return (await this.ready()).regions();
  }

  async parseCatalog(snapshot: string): Promise<wasm.Catalog> {
    if (typeof snapshot !== "string") throw new TypeError("a snapshot should be a string");
    const { Catalog } = await this.ready();
    return new Catalog(snapshot);
  }

  loadCatalog(region: string): Promise<wasm.Catalog> {
    let catalog = this.#catalogs.get(region);
    if (!catalog) {
      catalog = this.#fetchCatalog(region);
      this.#catalogs.set(region, catalog);
      catalog.catch(() => this.#catalogs.delete(region));
    }
    return catalog;
  }

  async #fetchCatalog(region: string): Promise<wasm.Catalog> {
    // The name may come from a manifest, so only a known one becomes part of a URL.
    const known = (await this.regions()).map(({ code }) => code);
    if (!known.includes(region)) {
      throw new Error(`unknown region "${region}": there is a snapshot for ${known.join(", ")}`);
    }
    return this.parseCatalog(await this.#files.catalog(region));
  }

  /** Reads the manifests, and finds their catalog unless one is given. The caller consumes the input. */
  async read(
    manifests: Manifests,
    { namespace = "default", ...options }: Options,
    given?: wasm.Catalog,
  ): Promise<[wasm.Input, wasm.Catalog]> {
    const [names, texts] = columns(manifests);
    if (typeof namespace !== "string") throw new TypeError("namespace should be a string");
    const { Input } = await this.ready();
    const input = new Input(names, texts, namespace, JSON.stringify(options));
    try {
      return [input, given ?? (await this.loadCatalog(input.region))];
    } catch (error) {
      input.free();
      throw error;
    }
  }

  /** Gives an `Export`, as JSON text. */
  async export(manifests: Manifests, { namespace: _, ...options }: Options): Promise<string> {
    return (await this.ready()).exportSources(...columns(manifests), JSON.stringify(options));
  }
}

function columns(manifests: Manifests): [names: string[], texts: string[]] {
  const sources = typeof manifests === "string" ? [{ name: "input.yaml", text: manifests }] : manifests;
  if (!Array.isArray(sources) || !sources.every(isSource)) {
    throw new TypeError("manifests should be a string, or an array of { name, text }");
  }
  return [sources.map(({ name }) => name), sources.map(({ text }) => text)];
}

function isSource(source: { name?: unknown; text?: unknown } | null): boolean {
  return typeof source?.name === "string" && typeof source.text === "string";
}
