// The rendered docs, under a sub-path. engine/tests/reference checks every demo's outcome.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import type { BrowserContextOptions, Page } from "playwright-core";
import { assertAccessible } from "./axe.ts";
import { browserTest } from "./playground.ts";

/** Also fails on a console error, a missing file, or a request that leaves the site. */
function docsTest(
  name: string,
  options: BrowserContextOptions,
  body: (page: Page, site: string) => Promise<void>,
): void {
  browserTest(name, async (browser, site) => {
    await using context = await browser.newContext(options);
    context.setDefaultTimeout(120_000);
    const faults: string[] = [];
    context.on("request", (request) => {
      const url = request.url();
      if (!url.startsWith(site) && !url.startsWith(`blob:${new URL(site).origin}/`)) faults.push(url);
    });
    context.on("response", (response) => response.status() >= 400 && faults.push(response.url()));
    context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("weberror", (error) => faults.push(String(error.error())));
    await body(await context.newPage(), site);
    assert.deepEqual(faults, []);
  });
}

/** Scrolls to a demo, and waits until it shows this verdict. */
async function seeVerdict(page: Page, position: number, verdict: string): Promise<void> {
  const demo = page.locator("dryfit-demo").nth(position);
  await demo.scrollIntoViewIfNeeded();
  await demo.and(page.locator('[state="ready"]')).getByText(verdict).first().waitFor();
}

function scheme(page: Page): Promise<string> {
  return page.evaluate(() => getComputedStyle(document.body).colorScheme);
}

docsTest(
  "the search leads to a finding's page, whose demo is live, in either theme",
  { viewport: { width: 1400, height: 900 }, colorScheme: "light" },
  async (page, site) => {
    await page.goto(`${site}docs/`);
    await page.getByRole("button", { name: "Search" }).click();
    await page.keyboard.type("curly quotes");
    const result = page.getByRole("option", { name: /^text-repaired .*curly quotes/i }).first();
    await result.waitFor();
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.waitForFunction((it) => getComputedStyle(document.body).colorScheme === it, colorScheme);
      await assertAccessible(page);
    }
    assert.equal(await page.getByRole("button", { name: "Filters" }).count(), 0);
    await result.click();
    await page.waitForURL(/findings\/text-repaired\.html/);
    await seeVerdict(page, 0, "The text has curly quotes");
    assert.equal(await scheme(page), "light");
    await assertAccessible(page);

    await page.getByTitle("Switch to the light theme").click();
    await page.getByTitle("Switch to the dark theme").click();
    assert.equal(await scheme(page), "dark");
    assert.equal(await page.evaluate(() => localStorage.getItem("dryfit-theme")), "dark");
    await assertAccessible(page);

    const playground = page.getByRole("link", { name: "Playground", exact: true });
    assert.equal(await playground.evaluate((link: HTMLAnchorElement) => link.href), site);
  },
);

docsTest(
  "a guide fits a phone, in the theme that was chosen in the playground",
  { viewport: { width: 390, height: 800 }, colorScheme: "light" },
  async (page, site) => {
    await page.addInitScript(() => localStorage.setItem("dryfit-theme", "dark"));
    await page.goto(`${site}docs/pending.html`);
    await seeVerdict(page, 0, "The pod stays Pending");
    await seeVerdict(page, 1, "The pod stays Pending");
    assert.equal(await scheme(page), "dark");
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    await assertAccessible(page);
  },
);

/** Each finding's page, by its code. */
function findingPages(): [code: string, page: string][] {
  const names = readdirSync("docs/findings").filter((name) => name !== "README.md");
  return names.map((name) => [name.replace(".md", ""), readFileSync(`docs/findings/${name}`, "utf8")]);
}

/** A command, and the message that it prints. */
const CALL = /^```sh\ndryfit (.*)\n```\n\n.*\n\n> (.*)$/gm;

browserTest("no finding's page lacks a live demo", async (_, site) => {
  const pages = findingPages();
  assert.ok(pages.length > 100);
  for (const [code] of pages) {
    const html = await (await fetch(`${site}docs/findings/${code}.html`)).text();
    assert.ok(html.includes("<dryfit-demo"), code);
  }
});

docsTest("a finding that takes a flag or a diff shows in its page's demo", {}, async (page, site) => {
  const quoted = findingPages().flatMap(([code, text]) =>
    [...text.matchAll(CALL)].map(([, , message = ""]) => ({ code, message })),
  );
  assert.deepEqual(quoted.map(({ code }) => code).sort(), [
    "fragile-node",
    "nodes-replaced",
    "pool-deleted",
    "unused-value",
    "update-refused",
  ]);
  for (const { code, message } of quoted) {
    await page.goto(`${site}docs/findings/${code}.html`);
    await seeVerdict(page, 0, message);
    assert.equal(await page.locator(".finding", { hasText: message }).getByRole("link").innerText(), code);
  }
});

test("each command on a finding's page prints the message that the page quotes", () => {
  const binary = process.env.DRYFIT_BIN;
  assert.ok(binary, "DRYFIT_BIN should be the command line; `cargo xtask test browser` sets it");
  const calls = findingPages().flatMap(([, page]) => [...page.matchAll(CALL)]);
  assert.ok(calls.length > 0);
  for (const [, call = "", message] of calls) {
    const { stdout } = spawnSync(binary, [...call.split(" "), "-o", "json"], { encoding: "utf8" });
    assert.ok(stdout.includes(JSON.stringify(message)), call);
  }
});
