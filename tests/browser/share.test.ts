// Share links, and the answer as Markdown and JSON.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import type { Locator } from "playwright-core";
import { decodeLink, encodeLink } from "../../wasm-pkg/ts/link.ts";
import { documents, POOL, SPREAD, WEB } from "./manifests.ts";
import { dryfit } from "./package.ts";
import { type Playground, pageTest } from "./playground.ts";

const MARKUP = "<img src=x onerror=alert(1)><marquee>";
/** Written by the first release. Never change it. */
const OLD_LINK =
  "#share=1.eJx9jzFPAzEMhf-K5TnXCliQ18KGKsTAQju4Obc9NZeE2EdB0f13dFKLDga8WLKe3_teRZNPQ8LKuXuVol2KBCcuWaJJWehx-XHj4NTFlmCdWnlOKTjoxbhlY4IauRcCHh1oFk9QTfoc2ISgXi5F3oeuSC_RlOBt6yCmVlaBVV9kT1APJQ15Hnu61wWf9Rr8uLpdXz8cXBOn2ZRNbJpmWr8acM46I3-QHNLXBPA_u0oQb6kQ1J7NH594J0EJKhPsxtHBrNzMJ_yVXex8isZdlDLV_knbTuDoMGXrUlSkikUOXYpIKENzFrXmBh36VIp4kxbJyiAO1XOQSd7KnodgS0a6G8fxG_JzoIo";

async function copied({ page }: Playground, button: Locator): Promise<string> {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await button.click();
  await button.locator("xpath=ancestor::section").getByText("Copied.").waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

pageTest(
  "a link holds what was shown: by default no secret, and the whole text only by choice",
  async (playground) => {
    const container = `          env: [{name: TOKEN, value: hunter2}]\n          image: \${IMAGE}\n`;
    const text = `# hunter2\n${SPREAD}${container}`;
    const options = { corrected: true, scale: { "default/web": 6 } };
    await playground.follow(await encodeLink({ text, options: { ...options, set: { IMAGE: "hunter2" } } }));
    assert.match(await playground.page.locator(".extra").innerText(), /IMAGE.*hunter2/);
    const verdict = await playground.verdict();

    const dialog = await playground.dialog("Share");
    const [shown, copy] = [dialog.locator("textarea"), dialog.getByText("Copy link")];
    const link = await copied(playground, copy);
    assert.deepEqual(await decodeLink(link), { text: await shown.inputValue(), options });
    assert.doesNotMatch(await shown.inputValue(), /hunter2/);

    await dialog.getByText("The whole text").click();
    assert.equal((await decodeLink(await copied(playground, copy)))?.text, text);
    assert.equal(await shown.inputValue(), text);
    assert.match(await dialog.innerText(), /these options: .*hunter2/);
    await playground.page.keyboard.press("Escape");
    assert.doesNotMatch(await (await playground.dialog("Share")).locator("textarea").inputValue(), /hunter2/);
    await playground.page.keyboard.press("Escape");

    await playground.follow(link);
    assert.equal(await playground.verdict(), verdict);
    await playground.paste(`${SPREAD}---\nkind: Pod\nmetadata:\n  name: broken: pod\n`);
    assert.match(await (await playground.dialog("Share")).innerText(), /may plan otherwise.*mapping values/s);
  },
  { text: POOL },
);

pageTest(
  "an old link opens, and a bad one gets a message and leaves the text",
  async (playground) => {
    await playground.follow(OLD_LINK);
    assert.match(await playground.verdict(), /All 3 pods are scheduled.*eu-west-1/s);
    const text = await playground.text();
    for (const [fragment, message] of [
      [OLD_LINK.slice(0, -9), /damaged/],
      [`#share=1.${"A".repeat(1_000_004)}`, /too large/],
      ["#share=2.AAAA", /newer dryfit/],
    ] as const) {
      await playground.follow(fragment);
      assert.match(await playground.notice.innerText(), message);
    }
    await playground.reload();
    assert.match(await playground.notice.innerText(), /newer dryfit.*What is shown is not from the link/);
    assert.equal(await playground.text(), text);

    await playground.follow(await encodeLink({ text: SPREAD, options: JSON.parse('{"unheardOf": 1}') }));
    assert.match(await playground.notice.innerText(), /options that this version of dryfit cannot read/);
    assert.match(await playground.verdict(), /All 4 pods/);
  },
  { text: POOL },
);

pageTest(
  "the answer is copied as Markdown in which names are code, and downloaded as JSON",
  async (playground) => {
    const { page } = playground;
    const name = "@here|`[a](b)\u202e";
    const stuck = WEB.replace("name: web", `name: "${name}"`).replace(
      "      containers:",
      '      nodeSelector: {"```\\n# @team": x}\n      containers:',
    );
    const text = documents(POOL, stuck.replaceAll("app: web", "app: other"), WEB);
    await playground.paste(text);
    const dialog = await playground.dialog("Share");
    const markdown = await copied(playground, dialog.getByText("Copy as Markdown"));
    assert.match(markdown, /^### dryfit: 4 of 8 pods stay Pending\n/);
    assert.match(markdown, /\| `default\/web` \| 4 \| 0 \| 2 in `eu-west-1a`, 2 in `eu-west-1b` \|/);
    assert.match(
      markdown,
      /\| 1 \| `m5.2xlarge` \| `eu-west-1a` \| `on-demand` \| `general` \| `\$0.\d+` \|/,
    );
    assert.match(markdown, /@here.*@team/s);
    const prose = markdown.replace(/^(`{3,})text\n.*?^\1`*$/gms, "").replace(/`[^`|\n]*`/g, "");
    assert.doesNotMatch(prose, /[@`[]/);
    assert.ok(!markdown.includes("\u202e"));

    const [download] = await Promise.all([
      page.waitForEvent("download"),
      dialog.getByText("Download as JSON").click(),
    ]);
    assert.deepEqual(JSON.parse(await readFile(await download.path(), "utf8")), await dryfit.plan(text));
  },
  { text: POOL },
);

pageTest(
  "markup in a name, a label, a log line or a link's options is shown as text",
  async (playground) => {
    const { page } = playground;
    const error = `incompatible with nodepool "general", did not tolerate a=log${MARKUP}:NoSchedule`;
    const log = JSON.stringify({
      message: "could not schedule pod",
      Pod: { name: "seen", namespace: "a" },
      error,
    });
    const web = WEB.replace("name: web", `name: "name${MARKUP}"`).replace(
      "      containers:",
      `      nodeSelector: {team: "label${MARKUP}"}\n      containers:`,
    );
    const text = `kind: first${MARKUP}\n---\n${documents(POOL, web, log)}`;
    await playground.follow(await encodeLink({ text, options: { allow: [`option${MARKUP}`] } }));
    const assertText = async (part: Locator, ...prefixes: string[]) => {
      const shown = (await part.textContent()) ?? "";
      assert.deepEqual(
        prefixes.filter((prefix) => !shown.includes(prefix + MARKUP)),
        [],
      );
      assert.equal(await page.locator("img[src=x], marquee").count(), 0);
    };
    await assertText(page.locator(".report"), "name", "label");
    assert.match(await page.locator(".report").innerText(), /a\/seen/);
    await playground.editor.press("ControlOrMeta+End");
    await page.locator(".cm-line", { hasText: "did not tolerate" }).waitFor();
    await assertText(playground.editor, "log");
    await assertText(page.locator(".extra"), "option");
    await playground.editor.press("ControlOrMeta+Shift+KeyM");
    await assertText(page.locator(".cm-panel-lint"), "name");
    await assertText(await playground.dialog("Share"), "option");
    await page.keyboard.press("Escape");
    await page.locator(".toolbar").getByText("Clear").click();
    await assertText(await playground.dialog("Examples"), "first");
  },
  { text: POOL },
);

pageTest(
  "a link opens with the punctuation of the sentence that it was copied from",
  async (playground) => {
    await playground.follow(`${await encodeLink({ text: SPREAD })}).`);
    assert.equal(await playground.text(), SPREAD);
  },
  { text: POOL },
);
