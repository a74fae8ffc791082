// Loads the WebAssembly module and the catalogs, which lie beside this script once it is bundled.

import init, * as wasm from "../generated/dryfit.js";
import type { Manifests, Options, Region } from "./types.ts";

let engine: Promise<unknown> | undefined;
const catalogs = new Map<string, Promise<wasm.Catalog>>();

/** Node.js cannot fetch a `file:` URL. */
async function open(path: string): Promise<Response> {
  const url = new URL(path, import.meta.url);
  if (url.protocol === "file:") {
    const bytes = await process.getBuiltinModule("node:fs/promises").readFile(url);
    const type = path.endsWith(".wasm") ? "application/wasm" : "text/plain";
    return new Response(new Uint8Array(bytes), { headers: { "content-type": type } });
  }
  const response = await fetch(url).catch((cause: unknown) => {
    throw new Error(`could not load ${path}: the network failed`, { cause });
  });
  if (!response.ok) throw new Error(`could not load ${path}: HTTP ${response.status}`);
  return response;
}

/** Loads the engine, once. A failed load is tried again by the next call. */
export async function ready(): Promise<void> {
  engine ??= init({ module_or_path: open("dryfit.wasm") }).catch((error: unknown) => {
    engine = undefined;
    throw error;
  });
  await engine;
}

/** The regions that have a snapshot. */
export async function regions(): Promise<Region[]> {
  await ready();
  return wasm.regions();
}

/** Reads the text of a snapshot. */
export async function parseCatalog(snapshot: string): Promise<wasm.Catalog> {
  await ready();
  return new wasm.Catalog(snapshot);
}

/** Loads the shipped snapshot of one region, once. */
export function loadCatalog(region: string): Promise<wasm.Catalog> {
  let catalog = catalogs.get(region);
  if (!catalog) {
    catalog = fetchCatalog(region);
    catalogs.set(region, catalog);
    catalog.catch(() => catalogs.delete(region));
  }
  return catalog;
}

async function fetchCatalog(region: string): Promise<wasm.Catalog> {
  // The name may come from a manifest, so only a known one becomes part of a URL.
  const known = (await regions()).map(({ code }) => code);
  if (!known.includes(region)) {
    throw new Error(`unknown region "${region}": there is a snapshot for ${known.join(", ")}`);
  }
  return parseCatalog(await (await open(`catalogs/${region}.txt`)).text());
}

export interface RunOptions extends Options {
  /** Used in place of the region's shipped snapshot. */
  catalog?: wasm.Catalog;
}

/** Runs the engine. The caller frees the result. */
export async function simulate(manifests: Manifests, runOptions: RunOptions): Promise<wasm.Simulation> {
  const sources = typeof manifests === "string" ? [{ name: "input.yaml", text: manifests }] : manifests;
  if (!Array.isArray(sources) || !sources.every(isSource)) {
    throw new TypeError("manifests should be a string, or an array of { name, text }");
  }
  const { catalog: given, namespace = "default", ...options } = runOptions;
  if (typeof namespace !== "string") throw new TypeError("namespace should be a string");
  await ready();
  const input = new wasm.Input(
    sources.map(({ name }) => name),
    sources.map(({ text }) => text),
    namespace,
    JSON.stringify(options),
  );
  const catalog =
    given ??
    (await loadCatalog(input.region).catch((error: unknown) => {
      input.free();
      throw error;
    }));
  return input.simulate(catalog);
}

function isSource(source: { name?: unknown; text?: unknown } | null): boolean {
  return typeof source?.name === "string" && typeof source.text === "string";
}
