// The npm package as it is built, with the types of its source.

export const dryfit: typeof import("../../wasm-pkg/ts/index.ts") = await import(
  new URL("../../wasm-pkg/dist/index.js", import.meta.url).href
);
