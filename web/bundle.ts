// Bundles the npm package into wasm-pkg/dist, then the site into the folder given.
// `cargo xtask` runs it from the root, once the bindings are generated.

import { cp } from "node:fs/promises";
import { buildEmbed, buildEngine, buildPackage } from "../wasm-pkg/build.ts";
import { crates, modules, writeLicences } from "./licences.ts";
import { buildPlayground } from "./release.ts";

const [site] = process.argv.slice(2);
if (!site) throw new Error("usage: bundle.ts FOLDER");

await buildPackage();
await buildEngine(site);
await buildEmbed(site);
await buildPlayground(site);

writeLicences("wasm-pkg/dist", crates("dryfit-wasm"));
writeLicences(site, [
  ...crates("dryfit-wasm", "dryfit-web"),
  ...modules(/^(@codemirror\/|@lezer\/|preact$)/),
]);
for (const name of ["LICENSE", "NOTICE"]) await cp(name, `${site}/${name}.txt`);
