// Applying a fix, and taking it back.

import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import { documents, POOL, TAINTED_NODE, WEB } from "./manifests.ts";
import { type Playground, pageTest } from "./playground.ts";

/** The comment makes bytes, characters and UTF-16 units all differ. */
const WORKING = `# 🚀 é 网\n${documents(POOL, WEB)}`;
const MISSPELT = WORKING.replace("on-demand", "ondemand");

function best({ page }: Playground): Locator {
  return page.locator(".finding.error .fix").first();
}

function undo({ page }: Playground): Locator {
  return page.getByRole("button", { name: "Undo" });
}

async function apply(playground: Playground): Promise<void> {
  await best(playground).getByRole("button").click();
  await playground.settle();
}

pageTest("Apply mends the text, and Undo brings it back", async (playground) => {
  await playground.paste(MISSPELT);
  assert.match(await best(playground).innerText(), /on-demand.*Verified/s);
  await apply(playground);
  assert.match(await playground.verdict(), /All 4 pods are scheduled/);
  assert.equal(await playground.text(), WORKING);

  await undo(playground).click();
  await playground.settle();
  assert.equal(await playground.text(), MISSPELT);
  assert.match(await playground.verdict(), /Pending/);
  assert.equal(await undo(playground).count(), 0);
});

pageTest("the editor's own undo takes back the fix and nothing more", async (playground) => {
  await playground.paste(MISSPELT);
  await apply(playground);
  await playground.page.keyboard.press("ControlOrMeta+z");
  assert.equal(await playground.text(), MISSPELT);
});

pageTest("Undo goes once it would take back something else", async (playground) => {
  await playground.paste(MISSPELT);
  await apply(playground);
  assert.equal(await undo(playground).count(), 1);
  await playground.retype("replicas: 4", "replicas: 6");
  assert.equal(await undo(playground).count(), 0);
});

pageTest("a fix is not applied to text that has changed since it was planned", async (playground) => {
  await playground.paste(MISSPELT);
  await playground.editor.press("ControlOrMeta+Home");
  // Both in one task, before the page can disable the button.
  const wasEnabled = await best(playground)
    .getByRole("button")
    .evaluate((button: HTMLButtonElement) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", "# new\n");
      const paste = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true });
      document.querySelector(".cm-content")?.dispatchEvent(paste);
      button.click();
      return !button.disabled;
    });
  assert.ok(wasEnabled);
  await playground.settle();
  assert.equal(await playground.text(), `# new\n${MISSPELT}`);
  assert.equal(await undo(playground).count(), 0);
});

pageTest("a fix says what it assumes, also once it is applied", async (playground) => {
  const { page } = playground;
  await playground.paste(documents(POOL, WEB, TAINTED_NODE));
  const fix = page.locator(".fix", { hasText: /Assumes.*eu-west-1c/ }).first();
  await fix.getByRole("button").click();
  await playground.settle();
  assert.match(await playground.verdict(), /All 4 pods are scheduled/);
  assert.match(await page.locator(".applied").innerText(), /Assumes.*eu-west-1c/);
});

pageTest("what the verdict depends on is right under it, and not folded away", async (playground) => {
  await playground.paste(WORKING);
  const first = playground.page.locator(".report > section").first();
  assert.match(await first.innerText(), /eu-west-1c.*depends-on-nodes/s);
  assert.equal(await playground.page.getByText("depends-on-nodes").count(), 1);
});
