// Lays out the npm package, and the site's engine and embed script. Paths are from the workspace's root.

import { execFileSync } from "node:child_process";
import { cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { type BuildOptions, build, type Plugin } from "esbuild";
import type { Build } from "./ts/builds.ts";

/** Each build's bindings are `STEM.js`, and its module is `STEM_bg.wasm`. */
const STEMS: Record<Build, string> = {
  compact: "wasm-pkg/generated/compact",
  full: "wasm-pkg/generated/dryfit",
};
const SNAPSHOTS = "catalog-snapshots";
const DIST = "wasm-pkg/dist";

const common: BuildOptions = { bundle: true, format: "esm", target: "es2022", logLevel: "warning" };

async function regions(): Promise<string[]> {
  const names = await readdir(SNAPSHOTS);
  return names.filter((name) => name.endsWith(".txt")).map((name) => name.replace(".txt", ""));
}

/** The module `dryfit:packed`, which imports each file as a chunk of its own. */
const packed: Plugin = {
  name: "packed",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^dryfit:packed$/ }, ({ path }) => ({ path, namespace: "packed" }));
    onLoad({ filter: /./, namespace: "packed" }, async () => {
      const loads = (await regions()).map((code) => `"${code}": () => import("./${SNAPSHOTS}/${code}.txt")`);
      const builds = Object.entries(STEMS).map(
        ([build, stem]) =>
          `${build}: { bindings: () => import("./${stem}.js"), module: () => import("./${stem}_bg.wasm") }`,
      );
      const contents = `export const builds = { ${builds.join()} }, catalogs = { ${loads.join()} };`;
      return { contents, resolveDir: "." };
    });
    onLoad({ filter: /\.wasm$/ }, async ({ path }) => ({
      contents: gzipSync(await readFile(path), { level: 9 }),
      loader: "base64",
    }));
  },
};

export async function buildPackage(): Promise<void> {
  await rm(DIST, { recursive: true, force: true });
  await build({
    ...common,
    entryPoints: { index: "wasm-pkg/ts/index.ts", worker: "wasm-pkg/ts/packed-worker.ts" },
    splitting: true,
    chunkNames: "chunks/[name]-[hash]",
    plugins: [packed],
    outdir: DIST,
  });
  await writeDeclarations();
  for (const name of ["LICENSE", "NOTICE"]) await cp(name, `wasm-pkg/${name}`);
}

/** Only those of the public modules, side by side. */
async function writeDeclarations(): Promise<void> {
  const all = `${DIST}/declarations`;
  const flags = ["--ignoreConfig", "--noCheck", "--declaration", "--emitDeclarationOnly", "--outDir", all];
  const sources = ["wasm-pkg/ts/index.ts", "--rootDir", "wasm-pkg", "--module", "preserve"];
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...flags, ...sources], {
    stdio: "inherit",
  });
  for (const module of ["ts/index", "ts/types", "ts/protocol", "generated/reports"]) {
    const text = (await readFile(`${all}/${module}.d.ts`, "utf8"))
      .replace(/from "[\w./]*\/(\w+)\.ts"/g, 'from "./$1.js"')
      // Rust's links lead nowhere here.
      .replace(/\[(`[^`]+`)\]\(crate::[\w:]+(?:\(\))?\)/g, "$1");
    await writeFile(`${DIST}/${basename(module)}.d.ts`, text);
  }
  await rm(all, { recursive: true });
}

/** Gives a worker the bindings of the compact engine. */
const compact: Plugin = {
  name: "compact",
  setup({ onResolve }) {
    onResolve({ filter: /generated\/dryfit\.js$/ }, () => ({
      path: resolve(`${STEMS.compact}.js`),
    }));
  },
};

/** What `ts/downloads.ts` fetches. */
export async function buildEngine(site: string): Promise<void> {
  const worker = { ...common, entryPoints: ["wasm-pkg/ts/worker.ts"], minify: true };
  await build({ ...worker, plugins: [compact], outdir: `${site}/engine` });
  await cp(`${STEMS.compact}_bg.wasm`, `${site}/engine/dryfit.wasm`);
  await build({ ...worker, outdir: `${site}/engine/full` });
  await cp(`${STEMS.full}_bg.wasm`, `${site}/engine/full/dryfit.wasm`);
  for (const code of await regions()) {
    await cp(`${SNAPSHOTS}/${code}.txt`, `${site}/engine/catalogs/${code}.txt`);
  }
}

/** The module `dryfit:styles`. A shadow root has no `:root`, so the playground's tokens go on the frame. */
const styles: Plugin = {
  name: "styles",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^dryfit:styles$/ }, ({ path }) => ({ path, namespace: "styles" }));
    onLoad({ filter: /./, namespace: "styles" }, async () => {
      const entryPoints = ["wasm-pkg/embed/styles/index.css"];
      const { outputFiles } = await build({ ...common, entryPoints, minify: true, write: false });
      return { contents: outputFiles[0]?.text.replaceAll(":root", ".frame"), loader: "text" };
    });
  },
};

/** `embed.js`, which works as a module or a classic script, and what it loads. */
export async function buildEmbed(site: string): Promise<void> {
  const options = { ...common, minify: true, outdir: site };
  await build({ ...options, entryPoints: { embed: "wasm-pkg/embed/element.ts" }, format: "iife" });
  await build({ ...options, entryPoints: { "embed/demo": "wasm-pkg/embed/session.tsx" }, plugins: [styles] });
}
