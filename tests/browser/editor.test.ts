// Completion, hover text and quick fixes, in the editor itself.

import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import { documents, POOL, SPREAD, WEB } from "./manifests.ts";
import { type Playground, pageTest } from "./playground.ts";

const MISSPELT = SPREAD.replace("on-demand", "ondemand");

/** Rests the pointer on the first place where the editor shows `word`. */
async function hover({ page, editor }: Playground, word: string): Promise<Locator> {
  const { x, y } = await editor.evaluate((editor, word) => {
    const texts = document.createTreeWalker(editor, NodeFilter.SHOW_TEXT);
    while (texts.nextNode() && !texts.currentNode.textContent?.includes(word));
    const [range, at] = [new Range(), texts.currentNode.textContent?.indexOf(word) ?? 0];
    range.setStart(texts.currentNode, at + 1);
    range.setEnd(texts.currentNode, at + 2);
    editor.parentElement?.scrollTo({
      left: range.getBoundingClientRect().x - editor.getBoundingClientRect().x - 200,
    });
    const { x, y, width, height } = range.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  }, word);
  await page.mouse.move(0, 0);
  await page.locator(".cm-tooltip-hover").waitFor({ state: "detached" });
  await page.mouse.move(x, y);
  return page.locator(".cm-tooltip-hover");
}

/** Types, and takes the suggestion that then comes first. */
async function complete({ page }: Playground, typed: string, first: string): Promise<void> {
  await page.keyboard.insertText(typed);
  const chosen = page.locator(
    ".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled) [aria-selected]",
  );
  await chosen.getByText(first, { exact: true }).click();
}

pageTest(
  "fields, labels and the region's own values are completed as they are typed",
  async (playground) => {
    const { page } = playground;
    await playground.editor.press("ControlOrMeta+End");
    await complete(playground, "        - ke", "key");
    await complete(playground, "instance-cp", "karpenter.k8s.aws/instance-cpu");
    await complete(playground, "\n          operator: L", "Lt");
    await complete(playground, "\n          values: 9", "96");
    await page.keyboard.insertText("\n        - {key: topology.kubernetes.io/zone, operator: In, values: [");
    // The pool is no YAML now, so the plan has fallen back to another region.
    await playground.settle();
    await page.keyboard.press("Control+Space");
    const list = page.getByRole("listbox", { name: "Completions" });
    await list.getByText("eu-west-1c").waitFor();
    assert.deepEqual(
      (await list.getByRole("option").allInnerTexts()).filter((zone) => !zone.startsWith("eu-west-1")),
      [],
    );
    const added = (await playground.text()).slice(POOL.length).split("\n");
    assert.deepEqual(added.slice(0, 3), [
      "        - key: karpenter.k8s.aws/instance-cpu",
      "          operator: Lt",
      '          values: ["96"]',
    ]);
  },
  { text: POOL },
);

pageTest(
  "a field and a label tell their meaning, and a finding its cause and fix",
  async (playground) => {
    assert.match(await (await hover(playground, "maxSkew")).innerText(), /emptiest domain/);
    const family = await hover(playground, "karpenter.k8s.aws/instance-family");
    assert.match(await family.innerText(), /before the dot.*In eu-west-1: .* and \d+ more/s);

    const finding = (await hover(playground, "ondemand")).locator(".cm-diagnostic").first();
    assert.match(await finding.innerText(), /error.*ondemand/is);
    assert.equal(await finding.getByRole("link").getAttribute("href"), "docs/findings/pool-not-ready.html");
    await finding
      .getByRole("button", { name: /on-demand/ })
      .first()
      .click();
    await playground.settle();
    assert.equal(await playground.text(), SPREAD);
    assert.match(await playground.page.locator(".applied").innerText(), /on-demand/);
  },
  { text: MISSPELT },
);

pageTest(
  "the keyboard goes to a finding, fixes it, and leaves the editor",
  async (playground) => {
    const { page, editor } = playground;
    await editor.press("F8");
    await editor.press("ControlOrMeta+.");
    await playground.settle();
    assert.equal(await playground.text(), SPREAD);

    await editor.press("Escape");
    await page.keyboard.press("Tab");
    const splitter = page.locator('[role="separator"]:focus');
    const width = Number(await splitter.getAttribute("aria-valuenow"));
    await page.keyboard.press("ArrowRight");
    await page.locator(`[role="separator"][aria-valuenow="${width + 5}"]`).waitFor();
  },
  { text: MISSPELT },
);

pageTest(
  "while the user types, the verdict follows and the fixes do not come and go",
  async (playground) => {
    const { page } = playground;
    const seen = await page.evaluateHandle(() => {
      const states = new Set<string>();
      new MutationObserver(() => {
        const headline = document.querySelector(".verdict h2")?.textContent;
        const findings = document.querySelector(".findings");
        states.add(`${headline}; ${findings?.ariaBusy}; ${findings?.querySelector(".fix") !== null}`);
      }).observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
      return states;
    });
    await playground.editor.press("ControlOrMeta+End");
    await page.keyboard.insertText("0");
    await playground.settle();
    const states = await seen.evaluate((states) => [...states]);
    const after = states.filter((state) => state.startsWith("40 of 40"));
    assert.deepEqual(after, [
      "40 of 40 pods stay Pending; true; true",
      "40 of 40 pods stay Pending; false; true",
    ]);
  },
  {
    text: `${documents(POOL.replace("on-demand", "ondemand"), WEB.replace("  replicas: 4\n", ""))}  replicas: 4`,
  },
);
