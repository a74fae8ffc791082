// Plans two inputs and compares them. It takes the full engine.

import type { Catalog, Input } from "../generated/dryfit.js";

/** Consumes both inputs, and gives a `Diff` as JSON text. */
export async function compare(
  readBefore: () => Promise<[Input, Catalog]>,
  readAfter: () => Promise<[Input, Catalog]>,
): Promise<string> {
  const [before, oldCatalog] = await readBefore();
  const [after, newCatalog] = await readAfter().catch((error: unknown) => {
    before.free();
    throw error;
  });
  // An empty side has no region of its own, so it is planned in the other's.
  const catalogs = [
    before.isEmpty ? newCatalog : oldCatalog,
    after.isEmpty ? oldCatalog : newCatalog,
  ] as const;
  const unfreed = new Set<{ free(): void }>([before, after]);
  try {
    // Or a renderer's error would read as "all removed".
    const stray = before.strayText ?? after.strayText;
    if (stray !== undefined) throw new Error(`Nothing to compare: ${stray} holds text but no manifest.`);
    unfreed.delete(before);
    const old = before.simulate(catalogs[0]);
    unfreed.add(old).delete(after);
    const next = after.simulate(catalogs[1]);
    unfreed.add(next);
    return next.diff(old);
  } finally {
    for (const value of unfreed) value.free();
  }
}
