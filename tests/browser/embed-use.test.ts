// What a reader sees and does in a demo.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { decodeLink } from "../../wasm-pkg/ts/link.ts";
import { assertAccessible, assertAccessibleInBothThemes } from "./axe.ts";
import { type Demo, diffMarkup, hostTest, markup } from "./embed-host.ts";
import { documents, EXAMPLE, lineOf, POOL, TAINTED_NODE, WEB } from "./manifests.ts";

const SPREAD = documents(POOL, WEB);
const THIRD_ZONE = documents(POOL, WEB, TAINTED_NODE);
const SLIP = `# é 🚀\n${SPREAD.replace("on-demand", "ondemand")}`.trimEnd();
const VIEWS = ["Nodes", "Spread", "Instance types", "Findings"];

function selectedTab({ element }: Demo): Promise<string> {
  return element.getByRole("tab", { selected: true }).innerText();
}

hostTest("each view draws the plan", async (host) => {
  await host.open(markup(THIRD_ZONE) + markup(POOL, 'view="types"'));
  const demo = host.demo();
  assert.match(await demo.verdict(), /2 of 4 pods stay Pending\s+2 new nodes · eu-west-1/);
  assert.equal(await selectedTab(demo), "Nodes");
  const nodes = await demo.view("Nodes");
  assert.match(nodes, /eu-west-1a 1 node m5\.xlarge \$0\.2140 on-demand · general/);
  assert.match(nodes, /eu-west-1c 1 node fargate-1 existing taint /);
  assert.match(nodes, /Error 2 pods of Deployment default\/web stay Pending/);
  assert.equal(await demo.panel.getByRole("img", { name: "2 pods of default/web" }).count(), 1);

  const spread = await demo.view("Spread");
  assert.match(spread, /skew 1, at maxSkew 1/);
  assert.match(
    spread,
    /eu-west-1a 1 eu-west-1b 1 eu-west-1c 0 No node can be launched here.*fargate-1.* Pending 2/,
  );

  assert.match(
    await demo.view("Instance types"),
    /instance-family In \[m5\] line 11 9 .* m5\.xlarge 4 vCPU, 16 GiB/,
  );
  await demo.element.getByRole("searchbox").fill("m5.large");
  await demo.panel.getByText(/needs 2300m CPU, has 1930m/).waitFor();
  assert.match(await demo.view("Findings"), /Error .* Note Assumed, since/);

  await host.demo(1).plan();
  assert.equal(await selectedTab(host.demo(1)), "Instance types");
  assert.match(
    await host.demo(1).view("Instance types"),
    /^m5\.large 2 vCPU, 8 GiB on-demand \$0\.1070 Eligible/,
  );

  await demo.setText(SPREAD.replace("replicas: 4", "replicas: 40").replace("2300m", '"90"'));
  await demo.verdict();
  assert.match(await demo.view("Nodes"), /eu-west-1a 20 nodes m5\.\w+ ×20 /);
});

hostTest("a reader edits, applies a fix, undoes, resets and takes the text along", async (host) => {
  await host.open(markup(SLIP, 'region="eu-west-1" corrected karpenter-version="v1.0.0"'));
  const demo = host.demo();
  assert.match(await demo.verdict(), /4 of 4 pods stay Pending.*Karpenter v1\.0\.0/s);
  assert.match(await demo.element.locator(".cm-lintRange").first().innerText(), /ondemand|capacity-type/);
  await demo.button(`line ${lineOf(SLIP, "ondemand")}`).click();
  await demo.element.locator(".cm-selectionBackground").waitFor();

  await demo.button(/^Apply/).click();
  assert.match(await demo.verdict(), /All 4 pods are scheduled/);
  assert.equal(await demo.text(), SLIP.replace("ondemand", "on-demand"));
  // The focus has moved on to Undo.
  await host.page.keyboard.press("Enter");
  assert.equal(await demo.text(), SLIP);

  await demo.editor.press("ControlOrMeta+End");
  await host.page.keyboard.insertText(" # mine");
  await demo.button("Reset").click();
  assert.equal(await demo.text(), SLIP);

  await demo.editor.press("ControlOrMeta+a");
  await host.page.keyboard.insertText(SPREAD.replace("replicas: 4", "replicas: 2"));
  assert.match(await demo.verdict(), /All 2 pods are scheduled/);
  const link = demo.element.getByRole("link", { name: "Open in playground" });
  const options = { region: "eu-west-1", karpenterVersion: "v1.0.0", corrected: true };
  assert.deepEqual(await decodeLink((await link.getAttribute("href")) ?? ""), {
    text: await demo.text(),
    options,
  });
  const [playground] = await Promise.all([host.page.context().waitForEvent("page"), link.click()]);
  await playground.getByText("All 2 pods are scheduled").first().waitFor();
});

hostTest("a read-only demo cannot be changed", async (host) => {
  await host.open(markup(SLIP, 'readonly view="findings"'));
  const demo = host.demo();
  await demo.verdict();
  assert.match(await demo.panel.innerText(), /on-demand.*Verified/);
  assert.equal(await demo.button(/Apply|Reset/).count(), 0);
  await demo.editor.click();
  await host.page.keyboard.type("x\n");
  await host.page.keyboard.press("Backspace");
  assert.equal(await demo.text(), SLIP);
});

hostTest("markup in a name, a label or a log line stays text", async (host) => {
  const bait = "<img src=x onerror=alert(1)><marquee>";
  const inputs = [
    SPREAD.replace("  name: web", `  name: "${bait}"`),
    SPREAD.replace("[m5]", `["${bait}"]`),
    documents(SPREAD, TAINTED_NODE.replace("eu-west-1c", `"${bait}"`)),
  ];
  await host.open(markup(inputs[0] ?? ""));
  const demo = host.demo();
  for (const input of inputs) {
    await demo.setText(input);
    await demo.verdict();
    let shown = "";
    for (const view of VIEWS) {
      shown += await demo.view(view);
      assert.equal(await host.page.locator("img[src=x], marquee").count(), 0);
    }
    assert.ok(shown.includes(bait), input);
  }

  // The engine words a log's error afresh, so only the editor shows this one.
  const error = `creating instance, with fleet error(s), InvalidParameterValue: ${bait}`;
  await demo.setText(JSON.stringify({ level: "ERROR", message: "failed launching nodeclaim", error }));
  await demo.verdict();
  assert.match(await demo.view("Findings"), /InvalidParameterValue/);
  assert.ok((await demo.editor.innerText()).includes(bait));
  assert.equal(await host.page.locator("img[src=x], marquee").count(), 0);
});

hostTest("it follows the page's theme, and axe-core finds nothing serious in either", async (host) => {
  // The page's own rules do not reach into the shadow root.
  const dark = ".dark { background: #111; color: oklch(0.9 0 0) }";
  host.files.set("/host.css", `${dark} p, button { display: none } main { font-size: 30px }`);
  await host.open(markup(EXAMPLE));
  const demo = host.demo();
  await demo.verdict();
  const turns = (theme: string) => demo.element.locator(`.frame[style*="color-scheme: ${theme}"]`).waitFor();
  for (const theme of ["light", "dark"]) {
    await host.page.evaluate((theme) => document.body.setAttribute("class", theme), theme);
    await turns(theme);
    const surface = await demo.element
      .locator(".demo")
      .evaluate((it) => getComputedStyle(it).backgroundColor);
    assert.equal(surface === "rgb(255, 255, 255)", theme === "light");
    for (const view of VIEWS) {
      await demo.view(view);
      await assertAccessible(host.page);
    }
  }
  await demo.element.evaluate((element) => element.setAttribute("theme", "light"));
  await turns("light");
});

hostTest(
  "it fits a phone, and works by keyboard without setting off the page's shortcuts",
  async (host) => {
    await host.open(markup(EXAMPLE));
    const [demo, { keyboard }] = [host.demo(), host.page];
    await demo.verdict();
    const heard = await host.page.evaluateHandle(() => {
      const keys: string[] = [];
      document.addEventListener("keydown", ({ key }) => keys.push(key));
      return keys;
    });
    for (const _ of ["Reset", "the link", "the editor"]) await keyboard.press("Tab");
    await keyboard.type("#s/");
    assert.equal(await demo.text(), `#s/${EXAMPLE.trimEnd()}`);
    assert.deepEqual(await heard.jsonValue(), ["Tab", "Tab", "Tab"]);
    await demo.verdict();

    await keyboard.press("Tab");
    for (const view of VIEWS) {
      assert.ok((await selectedTab(demo)).startsWith(view));
      await demo.element.locator("[aria-busy=true]").waitFor({ state: "detached" });
      const outside = await demo.element.locator(".demo").evaluate((frame) => {
        const { right } = frame.getBoundingClientRect();
        const parts = [...frame.querySelectorAll(".toolbar *, .answer *")];
        return parts.filter((it) => it.getBoundingClientRect().right > right).map((it) => it.outerHTML);
      });
      assert.deepEqual(outside, []);
      assert.equal(await host.page.evaluate(() => document.documentElement.scrollWidth), 340);
      await keyboard.press("ArrowRight");
    }
    await demo.button(/^Apply/).tap();
    assert.match(await demo.verdict(), /All \d+ pods are scheduled/);
  },
  { viewport: { width: 340, height: 700 }, isMobile: true, hasTouch: true },
);

hostTest("a verdict that the log contradicts is not shown as a success", async (host) => {
  await host.open(markup(readFileSync("docs/demos/log-disagrees.yaml", "utf8")));
  assert.match(await host.demo().verdict(), /^\?\s+The pod is scheduled here, but the log says otherwise/);
});

hostTest("attributes set an outage or a last pass, and the verdict names them", async (host) => {
  await host.open(markup(SPREAD, 'zone-down="eu-west-1a" no-spot corrected'));
  const demo = host.demo();
  assert.match(await demo.verdict(), /3 of 4 pods stay Pending.*, corrected · eu-west-1a down · no spot/s);
  assert.ok((await demo.plan()).findings.some(({ code }) => code === "no-spot"));

  await demo.setText(SPREAD.replaceAll("eu-west-1", "us-west-2"));
  assert.ok((await demo.plan()).findings.some(({ code }) => code === "option-ignored"));
  assert.doesNotMatch(await demo.verdict(), /eu-west-1a down/);

  await demo.element.evaluate((demo) => demo.setAttribute("passes", "0"));
  assert.match(await demo.verdict(), /4 of 4 pods stay Pending.*up to pass 0/s);
  await demo.element.evaluate((demo) => demo.setAttribute("passes", "two"));
  assert.match(await demo.verdict(), /All 4 pods are scheduled/);
  assert.equal(await demo.element.locator(".mistake").innerText(), 'passes="two" is not a whole number.');
});

hostTest("a text that is set before the script has loaded is the one planned", async (host) => {
  await host.open(markup(POOL), "");
  const demo = host.demo();
  await demo.setText(SPREAD);
  await host.page.addScriptTag({ url: `${host.site}embed.js`, type: "module" });
  assert.match(await demo.verdict(), /All 4 pods are scheduled/);
});

hostTest("a skew over maxSkew is explained by the zone that has no node", async (host) => {
  const roomy = TAINTED_NODE.replace(/spec:.*?status/s, "status")
    .replace('"2"', '"20"')
    .replace('"1"', '"9"')
    .replace("eu-west-1c", "eu-west-1a");
  await host.open(markup(documents(SPREAD, roomy)));
  await host.demo().verdict();
  assert.match(await host.demo().view("Spread"), /skew 4, over maxSkew 1.* eu-west-1b 0 It has no node/);
});

hostTest("attributes choose a packing and fill placeholders, and the verdict names them", async (host) => {
  const attributes = 'packing="cheapest" max-node-cpu="2" min-spot-types="3" set="COUNT=2 oops"';
  await host.open(markup(SPREAD.replace("replicas: 4", "replicas: {{ COUNT }}"), attributes));
  const demo = host.demo();
  assert.match(
    await demo.verdict(),
    /All 2 pods.*cheapest packing · at most 2 vCPUs a node · at least 3 spot types · COUNT=2/s,
  );
  assert.ok((await demo.plan()).findings.some(({ code }) => code === "fragile-node"));
  assert.equal(await demo.element.locator(".mistake").innerText(), '"oops" in set is not NAME=VALUE.');

  await demo.element.evaluate((demo) => demo.removeAttribute("packing"));
  await demo.element.getByText('max-node-cpu needs packing="cheapest".').waitFor();
  assert.doesNotMatch(await demo.verdict(), /at most|at least/);
});

hostTest("a diff of a file takes no fallback link for the earlier text", async (host) => {
  host.files.set("/new.yaml", SPREAD);
  await host.open('<dryfit-demo diff src="new.yaml"><a href="new.yaml">The YAML</a></dryfit-demo>');
  await host.demo().element.getByText("diff with src needs the earlier text").waitFor();
});

hostTest("a diff compares the reader's text with an earlier one, which stays as it is", async (host) => {
  const slip = SPREAD.replace("on-demand", "ondemand");
  await host.open(diffMarkup(SPREAD, slip));
  const demo = host.demo();
  const lines = (change: string) => demo.element.locator(`.cm-line.${change}`).allTextContents();
  const lineWith = (text: string, word: string) => text.split("\n").filter((line) => line.includes(word));
  assert.match(await demo.verdict(), /4 pods become Pending/);
  assert.equal(await demo.text(), slip.trimEnd());
  assert.equal((await demo.plan()).summary.pending, 4);
  assert.match(await demo.element.getByLabel("Workloads").innerText(), /4 → 0 placed · 0 → 4 Pending/);

  const earlier = demo.element.getByRole("textbox", { name: "Earlier text" });
  assert.ok(!(await earlier.isVisible()));
  await demo.element.getByText("Before", { exact: true }).click();
  await earlier.click();
  await host.page.keyboard.type("x");
  assert.deepEqual(await lines("removed"), lineWith(SPREAD, "on-demand"));
  assert.deepEqual(await lines("added"), lineWith(slip, "ondemand"));
  await assertAccessibleInBothThemes(host.page);

  await demo
    .button(/^Apply/)
    .first()
    .click();
  assert.match(await demo.verdict(), /No pod becomes Pending.*as before/s);
  assert.deepEqual([...(await lines("removed")), ...(await lines("added"))], []);

  const bait = "<img src=x onerror=alert(1)>";
  host.files.set("/old.yaml", documents(SPREAD, POOL.replace("name: general", "name: spare")));
  await demo.element.evaluate((element) => element.setAttribute("diff-src", "old.yaml"));
  await demo.element.getByText("Deleting NodePool spare").waitFor();
  await demo.setText(SPREAD.replace("  name: web", `  name: "${bait}"`));
  await demo.element.locator(".changes").getByText(bait).first().waitFor();
  assert.equal(await host.page.locator("img[src=x]").count(), 0);

  // Without the attributes, it is an ordinary demo of both blocks.
  await demo.element.evaluate((element) => {
    for (const name of ["diff", "diff-src"]) element.removeAttribute(name);
  });
  await demo.element.getByRole("tab", { name: "Nodes" }).waitFor();
  assert.ok(await demo.editor.isVisible());
  assert.equal(await demo.element.getByRole("textbox").count(), 1);
});
