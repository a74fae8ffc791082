// Opens the playground in Chromium, and works it as a user would.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import type { Browser, BrowserContext, BrowserContextOptions, Locator, Page, Request } from "playwright-core";
import { encodeLink } from "../../wasm-pkg/ts/link.ts";
import { executablePath, MISSING, startChromium } from "./chromium.ts";

/** Only there to end a hang: a busy machine should not fail a test. */
const TIMEOUT_MS = 120_000;
const VIEWPORT = { width: 1400, height: 900 };

let browser: Promise<Browser> | undefined;
after(async () => (await browser)?.close());

/** The one browser of this file's tests. */
export function launch(): Promise<Browser> {
  // In one process, a page reuses the WebAssembly that the page before it compiled.
  browser ??= startChromium(["--process-per-site"]);
  return browser;
}

export class Playground {
  readonly page: Page;
  /** Every URL that the page or its worker has asked for. */
  readonly requests: string[] = [];
  /** Console errors and uncaught exceptions. A test that causes one on purpose takes it out. */
  readonly errors: string[] = [];

  constructor(page: Page) {
    this.page = page;
    const note = (request: Request) => this.requests.push(request.url());
    page.context().on("request", note);
    page.on("close", () => page.context().off("request", note));
    page.on("pageerror", (error) => this.errors.push(String(error)));
    page.on("console", (message) => {
      if (message.type() === "error") this.errors.push(message.text());
    });
  }

  get editor(): Locator {
    // By role, each use would work out the name of every element on the page.
    return this.page.locator('[role="textbox"][aria-label="Manifests"]');
  }

  /** Waits until all that the page shows is the answer to what is in the editor. */
  async settle(): Promise<void> {
    await this.page.waitForFunction(
      () => document.querySelector(".answer") && !document.querySelector('[aria-busy="true"]'),
    );
  }

  /** Replaces the whole text, and does not wait for the answer. */
  async startPaste(text: string): Promise<void> {
    await this.editor.press("ControlOrMeta+a");
    await this.insert(text);
  }

  /** Pastes at the cursor. */
  async insert(text: string): Promise<void> {
    await this.editor.evaluate((editor, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    }, text);
  }

  async paste(text: string): Promise<void> {
    await this.startPaste(text);
    await this.settle();
  }

  /** Types over the line that holds `old`, keeping its indent. */
  async retype(old: string, line: string): Promise<void> {
    await this.editor.press("ControlOrMeta+Home");
    await this.page.locator(".cm-line", { hasText: old }).first().click();
    await this.page.keyboard.press("End");
    await this.page.keyboard.press("Shift+Home");
    await this.page.keyboard.type(line);
    await this.settle();
  }

  /** What the editor has selected, as copying it would give. */
  async selection(): Promise<string> {
    await this.editor.focus();
    return this.editor.evaluate((editor) => {
      const clipboardData = new DataTransfer();
      editor.dispatchEvent(new ClipboardEvent("copy", { clipboardData, bubbles: true, cancelable: true }));
      return clipboardData.getData("text/plain");
    });
  }

  async text(): Promise<string> {
    await this.editor.press("ControlOrMeta+a");
    return this.selection();
  }

  /** The number that the editor's gutter highlights. */
  async selectedLine(): Promise<number> {
    return Number(await this.page.locator(".cm-lineNumbers .cm-activeLineGutter").innerText());
  }

  verdict(): Promise<string> {
    return this.page.locator('.verdict[role="status"]').innerText();
  }

  /** What the page says of a link or a file. */
  get notice(): Locator {
    return this.page.locator(".notice");
  }

  /** Opens the dialog of a button in the header, and waits until it is filled in. */
  async dialog(name: "Examples" | "Share"): Promise<Locator> {
    await this.page.locator(".masthead nav > button", { hasText: name }).click();
    const dialog = this.page.locator("dialog[open]");
    await dialog.locator(".dialog-body > *").first().waitFor();
    await this.settle();
    return dialog;
  }

  /** Follows a link in this tab, as pasting it into the address bar would. */
  async follow(fragment: string): Promise<void> {
    const drawn = await this.page.evaluateHandle(() => ({
      changed: new Promise((resolve) => {
        new MutationObserver(resolve).observe(document.body, {
          subtree: true,
          childList: true,
          characterData: true,
        });
      }),
    }));
    await this.page.goto(new URL(fragment, this.page.url()).href);
    await drawn.evaluate(({ changed }) => changed.then(() => {}));
    await this.settle();
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.settle();
  }

  /** A zone's column, or the Pending tray. */
  group(name: string): Locator {
    return this.page.getByRole("group", { name, exact: true });
  }

  /** How many pods of a workload are drawn in a group that stacks no nodes. */
  async pods(group: string, workload: string): Promise<number> {
    const squares = await this.group(group)
      .getByRole("img", { name: `of ${workload}` })
      .all();
    const labels = await Promise.all(squares.map((square) => square.getAttribute("aria-label")));
    return labels.reduce((sum, label) => sum + Number.parseInt(label?.replaceAll(",", "") ?? "", 10), 0);
  }

  /** Scrolls to the instance types, which are worked out only in sight, and waits for them. */
  async showTypes(): Promise<void> {
    const scroll = () => this.page.locator(".instance-types").evaluate((section) => section.scrollIntoView());
    await scroll();
    await this.page.locator(".instance-types:not(.stale)").waitFor();
    // Until they came, the answer may have been too short to scroll.
    await scroll();
    await this.#frame();
  }

  /** Scrolls to the table of types, which has no text until a frame finds it in sight. */
  async showTable(): Promise<Locator> {
    const table = this.page.locator(".type-table");
    await table.evaluate((table) => table.scrollIntoView());
    await this.#frame();
    return table;
  }

  async #frame(): Promise<void> {
    await this.page.evaluate(
      () => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))),
    );
  }

  /** Searches for an instance type, and gives its row. */
  async typeRow(name: string): Promise<Locator> {
    await this.showTypes();
    await this.page.getByRole("searchbox", { name: "Search instance types" }).fill(name);
    await this.showTable();
    return this.page
      .getByRole("row")
      .filter({ has: this.page.getByRole("rowheader", { name, exact: true }) });
  }
}

/** A test that needs Chromium. `url` is the playground's. */
export function browserTest(name: string, body: (browser: Browser, url: string) => Promise<void>): void {
  test(name, { skip: !executablePath && process.env.CI !== "true" && MISSING }, async () => {
    const url = process.env.DRYFIT_URL;
    assert.ok(url, "DRYFIT_URL should be the playground's address; `cargo xtask test browser` sets it");
    await body(await launch(), url);
  });
}

interface PageOptions extends BrowserContextOptions {
  /** Opened in place of the first example, which saves planning that. */
  text?: string;
}

/** A context costs Chromium a window and a process, so tests share one, and each has a new tab. */
let shared: Promise<BrowserContext> | undefined;

/** A test on a freshly loaded page. It also fails on a console error, or a request to another origin. */
export function pageTest(
  name: string,
  body: (playground: Playground) => Promise<void>,
  { text, viewport, colorScheme, ...options }: PageOptions = {},
): void {
  browserTest(name, async (browser, url) => {
    const isAlone = Object.keys(options).length > 0;
    const create = () => browser.newContext({ viewport: VIEWPORT, serviceWorkers: "block", ...options });
    if (!isAlone) shared ??= create();
    const context = await ((!isAlone && shared) || create());
    context.setDefaultTimeout(TIMEOUT_MS);
    const [earlier, page] = [context.pages(), await context.newPage()];
    try {
      if (viewport) await page.setViewportSize(viewport);
      if (colorScheme) await page.emulateMedia({ colorScheme });
      const playground = new Playground(page);
      await page.goto(url + (text === undefined ? "" : await encodeLink({ text })));
      await playground.settle();
      // Only now, since they hold the compiled code.
      await Promise.all(earlier.map((old) => old.close()));
      await body(playground);
      assert.deepEqual(playground.errors, []);
      const isOwn = (request: string) => request.startsWith(url) || request.startsWith("blob:");
      assert.deepEqual(
        playground.requests.filter((request) => !isOwn(request)),
        [],
      );
    } finally {
      await (isAlone ? context.close() : reset(page));
    }
  });
}

/** Undoes what a test can do to its context. */
async function reset(page: Page): Promise<void> {
  const context = page.context();
  await Promise.all([context.unrouteAll(), context.setOffline(false), context.clearPermissions()]);
  // A page that never loaded stored nothing, and the test's own error is the one to report.
  await page.evaluate(() => localStorage.clear()).catch(() => {});
}
