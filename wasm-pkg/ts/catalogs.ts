// The catalogs that the package hands out. A parsed one lives in one engine's memory, so a caller
// holds a handle, which each engine parses when it first needs to.

import type { Catalog as Parsed } from "../generated/dryfit.js";
import type { Engine } from "./engine.ts";
import type { Catalog } from "./types.ts";

type Parse = (engine: Engine) => Promise<Parsed>;

const parsers = new WeakMap<Catalog, Parse>();

/** Parses it in `first` at once, so that a bad snapshot is refused here. */
export async function handOut(first: Engine, parse: Parse): Promise<Catalog> {
  const parsed = new Map([[first, await parse(first)]]);
  const parseOnce: Parse = async (engine) => {
    const catalog = parsed.get(engine) ?? (await parse(engine));
    parsed.set(engine, catalog);
    return catalog;
  };
  const { region, currency, typeCount } = await parseOnce(first);
  // Frozen, so that Vue and its like do not swap it for a proxy.
  const handle = Object.freeze({ region, currency, typeCount });
  parsers.set(handle, parseOnce);
  return handle;
}

export function parsedIn(engine: Engine, handle: Catalog): Promise<Parsed> {
  const parse = parsers.get(handle);
  if (!parse) throw new TypeError("catalog should come from loadCatalog or parseCatalog");
  return parse(engine);
}
