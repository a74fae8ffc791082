// How a demo gets into a page: its YAML, its files, and what is left when they fail.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { diffMarkup, escapeHtml, hostTest, markup } from "./embed-host.ts";
import { documents, POOL, WEB } from "./manifests.ts";

const SPREAD = documents(POOL, WEB);

hostTest("a demo runs in a page built by Eleventy, from another origin", async (host) => {
  const cwd = fileURLToPath(new URL("embed-site", import.meta.url));
  const eleventy = ["../../../node_modules/@11ty/eleventy/cmd.cjs", "--to=json", "--quiet"];
  const [{ content }] = JSON.parse(execFileSync(process.execPath, eleventy, { cwd, encoding: "utf8" }));
  assert.match(content, /class="token key/);
  await host.openWhole(content);

  const demo = host.demo();
  assert.match(await demo.verdict(), /The pod is scheduled\s+1 new node · eu-west-1/);
  assert.match(await demo.panel.innerText(), /m5\.xlarge/);
  assert.equal(
    await demo.text(),
    readFileSync(`${cwd}/index.md`, "utf8")
      .split(/```(?:yaml\n)?/)[1]
      ?.trimEnd(),
  );

  // The policy is in force.
  await host.page.evaluate(() => document.body.setAttribute("style", "display: none"));
  assert.ok(await demo.editor.isVisible());
  assert.match(host.errors.splice(0).join(), /Content Security Policy/);
});

hostTest("demos load when they come into view, and share one worker", async (host) => {
  host.files.set("/host.css", "h1, hr { margin-bottom: 3000px }");
  host.files.set("/demo.yaml", SPREAD.replace("replicas: 4", "replicas: 6").replaceAll("\n", "\r\n"));
  const together = `${markup(SPREAD)}<dryfit-demo src="demo.yaml"></dryfit-demo>`;
  await host.open(`<h1>Far above</h1>${together}<hr>${markup(SPREAD)}`);
  await host.page.locator("[state=waiting]").nth(2).waitFor({ state: "attached" });
  await host.page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))));
  assert.deepEqual(host.downloads(), ["embed.js"]);
  const script = await (await fetch(`${host.site}embed.js`)).arrayBuffer();
  assert.ok(gzipSync(script).length < 2500);

  await host.demo(1).element.evaluate((element) => element.scrollIntoView({ block: "center" }));
  assert.match(await host.demo(0).verdict(), /All 4 pods/);
  assert.match(await host.demo(1).verdict(), /All 6 pods/);
  assert.ok(await host.demo(1).button("Reset").isDisabled());
  assert.equal(await host.demo(2).element.getAttribute("state"), "waiting");
  assert.equal((await host.demo(2).plan()).summary.scheduled, 4);
  assert.equal(host.page.workers().length, 1);
  const engine = ["engine/catalogs/eu-west-1.txt", "engine/dryfit.wasm", "engine/worker.js"];
  assert.deepEqual(host.downloads(), ["embed.js", "embed/demo.js", ...engine]);
});

hostTest("the YAML is read out of each highlighter's markup", async (host) => {
  const yaml = "a:\n\n  b: <c> & d\n";
  const lines = escapeHtml(yaml).trimEnd().split("\n");
  const each = (wrap: (line: string) => string, between = "") => lines.map(wrap).join(between);
  const [code, numbers] = [escapeHtml(yaml), "1\n2\n3\n"];
  const styles = {
    plain: `\n${each((line) => `      ${line}\n`)}    `,
    code: `<code>${code}</code>`,
    indented: `<pre><code>\n${each((line) => `    ${line}\n`)}  </code></pre>`,
    copyButton: `<div><button>Copy</button><span>yaml</span><pre><code>${code}</code></pre></div>`,
    breaks: `<pre><code>${each((line) => `<span>${line}<br></span>`)}</code></pre>`,
    blocks: `<pre><code>${each((line) => `<div><div class="gutter">1</div><div>${line}</div></div>`)}</code></pre>`,
    inlineNumbers: `<pre>${each((line) => `<span class="linenos">1</span>${line}\n`)}</pre>`,
    pygments: `<table><tr><td class="linenos"><pre>${numbers}</pre><td><pre><code>${code}</code></pre></table>`,
    chroma: `<table><tr><td><pre><span class="lnt">${numbers}</span></pre><td><pre>${code}</pre></table>`,
    rouge: `<pre><code><table><tr><td class="rouge-gutter"><pre>${numbers}</pre><td><pre>${code}</pre></table></code></pre>`,
  };
  const demos = [...Object.values(styles), `<pre>${code}</pre><p>And then</p><pre>${code}</pre>`];
  await host.open(demos.map((inside) => `<dryfit-demo hidden>${inside}</dryfit-demo>`).join(""));
  for (const [at, name] of Object.keys(styles).entries())
    assert.equal(await host.demo(at).text(), yaml.trimEnd(), name);
  assert.equal(await host.demo(demos.length - 1).text(), documents(yaml, yaml).trimEnd());
});

hostTest(
  "without JavaScript the YAML shows",
  async (host) => {
    await host.open(markup(SPREAD));
    assert.equal((await host.page.locator("main").innerText()).trim(), SPREAD.trim());
    assert.ok(await host.page.locator("pre").isVisible());
    await host.open(diffMarkup(POOL, WEB));
    assert.deepEqual(await host.page.locator("pre:visible").allTextContents(), [POOL, WEB]);
  },
  { javaScriptEnabled: false },
);

hostTest("each failure to load is told, loses nothing, and can be tried again", async (host) => {
  const context = host.page.context();
  const refuse = (pattern: string) => context.route(pattern, (route) => route.abort(), { times: 1 });
  await refuse("**/embed/demo.js");
  await refuse("**/eu-west-1.txt");
  // Some generators add scripts in the classic way, and in the head.
  await host.open(markup(SPREAD), `<script src="${host.site}embed.js"></script>`);
  const demo = host.demo();
  const alert = demo.element.getByRole("alert");
  assert.match(await alert.innerText(), /could not load embed\/demo.js/);
  assert.ok(await host.page.locator("pre").isVisible());

  await demo.button("Try again").click();
  assert.match(await demo.verdict(), /could not load catalogs\/eu-west-1.txt/);
  await assert.rejects(demo.plan(), /could not load/);
  await demo.button("Try again").click();
  assert.match(await demo.verdict(), /All 4 pods/);

  const set = (name: string, value: string) =>
    demo.element.evaluate((element, [name, value]) => element.setAttribute(name, value), [
      name,
      value,
    ] as const);
  await set("view", "zones");
  await demo.element.getByText('view="zones" is not one of nodes, spread, types, findings').waitFor();
  await set("region", "mars-1");
  assert.match(await demo.verdict(), /unknown region "mars-1"/);
  await set("region", "");

  await set("diff", "");
  await alert.getByText("diff needs two code blocks").waitFor();
  await demo.element.evaluate((element) => element.removeAttribute("diff"));
  assert.match(await demo.verdict(), /All 4 pods/);

  await set("src", "index.html");
  assert.match(await alert.innerText(), /index.html is a web page, not YAML/);
  await set("src", "late.yaml");
  await alert.getByText("could not load late.yaml: HTTP 404").waitFor();
  host.files.set("/late.yaml", SPREAD.replace("replicas: 4", "replicas: 2"));
  await demo.button("Try again").click();
  assert.match(await demo.verdict(), /All 2 pods/);
  assert.deepEqual(
    host.errors.splice(0).filter((error) => !error.startsWith("Failed to load resource")),
    [],
  );
});

hostTest("a single-page app can move a demo, and fill it anew", async (host) => {
  await host.open(markup(SPREAD));
  const demo = host.demo();
  await demo.setText(SPREAD.replace("replicas: 4", "replicas: 2"));
  assert.match(await demo.verdict(), /All 2 pods/);
  await demo.element.evaluate((element) => document.body.append(element));
  await demo.editor.getByText("kind: NodePool").waitFor();
  assert.match(await demo.verdict(), /All 2 pods/);

  const announced = await demo.element.evaluate(
    (element, text) =>
      new Promise((resolve) => {
        document.addEventListener("dryfit-plan", (event) =>
          resolve((event as CustomEvent).detail.summary.pods),
        );
        element.textContent = text;
      }),
    SPREAD.replace("replicas: 4", "replicas: 8"),
  );
  assert.equal(announced, 8);
  assert.ok(await demo.button("Reset").isDisabled());
});
