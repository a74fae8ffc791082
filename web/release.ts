// Lays out the playground: index.html, the service worker, and all else under `releases/HASH/`.
// Paths are from the workspace's root.

import { createHash } from "node:crypto";
import { cp, readdir, readFile, rename, writeFile } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { type BuildOptions, build } from "esbuild";

/** What index.html calls the release's folder. */
const UNNAMED = "releases/HASH/";

const common: BuildOptions = { bundle: true, minify: true, target: "es2022", logLevel: "warning" };

interface Example {
  name: string;
  title: string;
  summary: string;
  text: string;
}

/** The site's `engine/` must be there already. */
export async function buildPlayground(site: string): Promise<void> {
  const folder = join(site, UNNAMED);
  const examples = await readExamples();
  const region = examples[0]?.text.match(/\b[a-z]{2}-[a-z]+-\d/)?.[0];
  if (!region) throw new Error("the first example should name a zone or a region");

  await build({
    ...common,
    entryPoints: [
      { in: "web/ts/main.ts", out: "playground" },
      { in: "web/styles/index.css", out: "playground" },
    ],
    format: "esm",
    define: {
      EXAMPLES_JSON: JSON.stringify(JSON.stringify(examples)),
      OPENING_REGION: JSON.stringify(region),
    },
    loader: { ".svg": "dataurl" },
    // wasm-bindgen lists a module again for each function that it imports directly.
    logOverride: { "duplicate-object-key": "silent" },
    outdir: folder,
  });
  await build({ ...common, entryPoints: ["web/ts/theme.ts"], format: "iife", outdir: folder });
  await cp("web/generated/playground_bg.wasm", join(folder, "playground.wasm"));
  await cp("web/icon.svg", join(folder, "icon.svg"));
  await cp("web/icon.svg", join(site, "icon.svg"));
  // A copy: embeds load `engine/` itself, which changes with each release.
  await cp(join(site, "engine"), join(folder, "engine"), { recursive: true });

  const page = await readFile("index.html", "utf8");
  const files = await filesIn(folder);
  const hash = createHash("sha256").update(page);
  for (const file of files) hash.update(file).update(await readFile(join(folder, file)));
  const release = UNNAMED.replace("HASH", hash.digest("hex").slice(0, 12));
  await rename(folder, join(site, release));

  await writeFile(join(site, "index.html"), page.replaceAll(UNNAMED, release));
  await build({
    ...common,
    entryPoints: ["web/ts/service-worker.ts"],
    format: "iife",
    define: { RELEASE: JSON.stringify(release), FILES: JSON.stringify(files.map((file) => release + file)) },
    outdir: site,
  });
}

async function readExamples(): Promise<Example[]> {
  const index: Example[] = JSON.parse(await readFile("web/examples/index.json", "utf8"));
  return Promise.all(
    index.map(async ({ name, title, summary }) => {
      return { name, title, summary, text: await readFile(`web/examples/${name}.yaml`, "utf8") };
    }),
  );
}

async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile());
  return files
    .map(({ parentPath, name }) => relative(folder, join(parentPath, name)).replaceAll(sep, "/"))
    .sort();
}
