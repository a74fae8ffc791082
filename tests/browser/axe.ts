// Checks a page with axe-core.

import assert from "node:assert/strict";
import axe from "axe-core";
import type { Page } from "playwright-core";

/** Fails on a serious or critical fault in what the page shows now, or in the part that `selector` names. */
export async function assertAccessible(page: Page, selector = "html"): Promise<void> {
  // Evaluated, since the page's content security policy would refuse a script tag.
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const faults = await page.evaluate(async (selector) => {
    // A colour halfway through a transition is not one that anybody reads.
    for (const animation of document.getAnimations()) {
      if (animation instanceof CSSTransition) animation.finish();
    }
    const { violations } = await (window as unknown as { axe: typeof axe }).axe.run(selector, {
      resultTypes: ["violations"],
      preload: false,
    });
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
  }, selector);
  assert.deepEqual(faults, []);
}

/** The same, in the light theme and then the dark, of a page that follows the system. */
export async function assertAccessibleInBothThemes(page: Page, selector = "html"): Promise<void> {
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await assertAccessible(page, selector);
  }
}
