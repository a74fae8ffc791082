// Themes, phones, the keyboard, and axe-core.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { assertAccessibleInBothThemes } from "./axe.ts";
import { SPREAD } from "./manifests.ts";
import { pageTest } from "./playground.ts";

const MISSPELT = SPREAD.replace("on-demand", "ondemand");

pageTest(
  "the theme follows the system until it is switched, and the choice outlives a reload",
  async (playground) => {
    const { page } = playground;
    const isDark = async () =>
      (await page.evaluate(() => getComputedStyle(document.body).backgroundColor)) !== "rgb(255, 255, 255)";
    const button = page.locator('[aria-label="Dark theme"]');
    assert.equal(await isDark(), true);
    await button.click();
    await playground.reload();
    assert.deepEqual([await isDark(), await button.getAttribute("aria-pressed")], [false, "false"]);

    await button.click();
    assert.equal(await isDark(), true);
    await page.emulateMedia({ colorScheme: "light" });
    assert.equal(await isDark(), false);
  },
  { text: "", colorScheme: "dark" },
);

pageTest("axe-core finds nothing serious on the page or in a dialog", async (playground) => {
  const { page } = playground;
  await assertAccessibleInBothThemes(page);

  await playground.paste(MISSPELT);
  await playground.follow("#example=third-zone");
  await playground.editor.press("F8");
  await page.locator(".cm-diagnostic").first().waitFor();
  await assertAccessibleInBothThemes(page, ".notice, .cm-tooltip");
  await playground.follow("#share=1.AA");
  await assertAccessibleInBothThemes(page, ".notice");
  for (const name of ["Examples", "Share"] as const) {
    await playground.dialog(name);
    await assertAccessibleInBothThemes(page, "dialog[open]");
    await page.keyboard.press("Escape");
    assert.equal(await page.locator(":focus").innerText(), name);
  }
});

pageTest(
  "on a phone the dialogs fit, and the editor can be given more room",
  async (playground) => {
    const { page } = playground;
    for (const name of ["Examples", "Share"] as const) {
      const dialog = await playground.dialog(name);
      const overflow = (body: Element) =>
        Math.max(body.scrollWidth - body.clientWidth, body.getBoundingClientRect().right - innerWidth);
      assert.equal(await dialog.locator(".dialog-body").evaluate(overflow), 0);
      await dialog.getByLabel("Close").click();
    }
    await page.locator('[role="separator"][aria-orientation="horizontal"]').hover();
    await page.mouse.down();
    await page.mouse.move(180, 500);
    await page.mouse.up();
    const box = await page.locator(".manifests").boundingBox();
    assert.equal(box && Math.round(box.y + box.height), 500);
  },
  { text: MISSPELT, viewport: { width: 360, height: 740 } },
);

pageTest(
  "the header and each finding link to the manual",
  async ({ page }) => {
    assert.equal(await page.locator(".masthead").getByText("Docs").getAttribute("href"), "docs/");
    const links = await page
      .locator(".finding a")
      .evaluateAll((all) => all.map((it) => it.getAttribute("href") ?? ""));
    assert.ok(links.includes("docs/findings/pool-not-ready.html"));
    for (const link of links) {
      assert.ok(existsSync(new URL(`../../${link.replace(/\.html$/, ".md")}`, import.meta.url)), link);
    }
  },
  { text: MISSPELT },
);
