// Bundles the npm package into wasm-pkg/dist, then the site into the folder given.
// `cargo xtask` runs it from the root, once the bindings are generated.

import { cp } from "node:fs/promises";
import { type BuildOptions, build } from "esbuild";
import { buildEngine, buildPackage } from "../wasm-pkg/build.ts";

const [site] = process.argv.slice(2);
if (!site) throw new Error("usage: bundle.ts FOLDER");

const common: BuildOptions = { bundle: true, format: "esm", target: "es2022", logLevel: "warning" };

await buildPackage();
await buildEngine(site);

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
