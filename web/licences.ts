// Gathers the licences of the libraries that are compiled or bundled into what is shipped.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const FILE = "THIRD-PARTY.txt";

interface Library {
  name: string;
  version: string;
  license: string;
  folder: string;
}

function cargo(...args: string[]): string {
  return execFileSync(process.env.CARGO ?? "cargo", args, { encoding: "utf8", maxBuffer: 1 << 28 });
}

/** Those that the workspace's crates link into WebAssembly. */
export function crates(...roots: string[]): Library[] {
  const target = "wasm32-unknown-unknown";
  const chosen = roots.flatMap((root) => ["--package", root]);
  const tree = cargo("tree", ...chosen, "--target", target, "--edges=normal,no-proc-macro", "--prefix=none");
  const linked = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
  const packages: (Library & { manifest_path: string; source: string | null })[] = JSON.parse(
    cargo("metadata", "--format-version=1", "--filter-platform", target),
  ).packages;
  return packages
    .filter(({ name, version, source }) => source && linked.has(`${name} v${version}`))
    .map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) }));
}

/** The npm packages that the scripts import, and all that these depend on. */
export function modules(roots: RegExp): Library[] {
  const manifest = (folder: string) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const names = new Set(Object.keys(manifest(".").devDependencies).filter((name) => roots.test(name)));
  const found: Library[] = [];
  for (const name of names) {
    const folder = join("node_modules", name);
    const { version, license, dependencies = {} } = manifest(folder);
    for (const dependency of Object.keys(dependencies)) names.add(dependency);
    found.push({ name, version, license, folder });
  }
  return found;
}

/** Each distinct text stands once, under the libraries that carry it. */
export function writeLicences(into: string, libraries: Library[]): void {
  const holders = new Map<string, string[]>();
  for (const { name, version, license, folder } of libraries) {
    const files = readdirSync(folder, { withFileTypes: true }).filter(
      (file) => file.isFile() && /^(licen[cs]e|copying|notice)/i.test(file.name),
    );
    const texts = files.map((file) => readFileSync(join(folder, file.name), "utf8").trim());
    for (const text of texts.length ? texts : ["The package names its licence, but has no copy of it."]) {
      holders.set(text, [...(holders.get(text) ?? []), `${name} ${version} (${license})`]);
    }
  }
  const opening = "These libraries are built in, with Rust's standard library (MIT OR Apache-2.0).";
  const parts = [...holders].map(([text, names]) => `${names.join("\n")}\n\n${text}`);
  writeFileSync(join(into, FILE), `${[opening, ...parts].join(`\n\n${"=".repeat(80)}\n`)}\n`);
}
