// Bundles the npm package into wasm-pkg/dist, then the site into the folder given.
// `cargo xtask` runs it from the root, once the bindings are generated.

import { cp, readdir, rm } from "node:fs/promises";
import { type BuildOptions, build } from "esbuild";

const [site] = process.argv.slice(2);
if (!site) throw new Error("usage: bundle.ts FOLDER");

const common: BuildOptions = { bundle: true, format: "esm", target: "es2022", logLevel: "warning" };

const pkg = "wasm-pkg/dist";
await rm(pkg, { recursive: true, force: true });
await build({ ...common, entryPoints: ["wasm-pkg/ts/index.ts", "wasm-pkg/ts/worker.ts"], outdir: pkg });
await cp("wasm-pkg/generated/dryfit_bg.wasm", `${pkg}/dryfit.wasm`);
for (const name of await readdir("catalog-snapshots")) {
  if (name.endsWith(".txt")) await cp(`catalog-snapshots/${name}`, `${pkg}/catalogs/${name}`);
}

await build({
  ...common,
  entryPoints: [
    { in: "web/ts/main.ts", out: "playground" },
    { in: "web/styles/index.css", out: "playground" },
  ],
  minify: true,
  outdir: site,
});
await cp("web/generated/playground_bg.wasm", `${site}/playground.wasm`);
await cp("web/icon.svg", `${site}/icon.svg`);
await cp("index.html", `${site}/index.html`);
await cp(pkg, `${site}/engine`, { recursive: true });
