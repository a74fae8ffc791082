// Opens the playground in Chromium, and works it as a user would.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MISSING = "Chromium was not found: put it on PATH, or set DRYFIT_CHROMIUM to its path";

const executablePath =
  process.env.DRYFIT_CHROMIUM ??
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .find(existsSync);

let browser: Promise<Browser> | undefined;
after(async () => (await browser)?.close());

export class Playground {
  readonly page: Page;
  /** Every URL that the page or its worker has asked for. */
  readonly requests: string[] = [];
  /** Console errors and uncaught exceptions. A test that causes one on purpose takes it out. */
  readonly errors: string[] = [];

  constructor(page: Page) {
    this.page = page;
    page.context().on("request", (request) => this.requests.push(request.url()));
    page.on("pageerror", (error) => this.errors.push(String(error)));
    page.on("console", (message) => {
      if (message.type() === "error") this.errors.push(message.text());
    });
  }

  get editor(): Locator {
    return this.page.getByRole("textbox", { name: "Manifests" });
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
    return this.page.getByRole("status").innerText();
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

  /** Searches for an instance type, and gives its row. */
  async typeRow(name: string): Promise<Locator> {
    await this.page.getByRole("searchbox", { name: "Search instance types" }).fill(name);
    return this.page
      .getByRole("row")
      .filter({ has: this.page.getByRole("rowheader", { name, exact: true }) });
  }
}

/** A test on a freshly loaded page. It also fails on a console error, or a request to another origin. */
export function pageTest(
  name: string,
  body: (playground: Playground) => Promise<void>,
  options: BrowserContextOptions = {},
): void {
  test(name, { skip: !executablePath && process.env.CI !== "true" && MISSING }, async () => {
    assert.ok(executablePath, MISSING);
    const url = process.env.DRYFIT_URL;
    assert.ok(url, "DRYFIT_URL should be the playground's address; `cargo xtask test browser` sets it");

    browser ??= chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
    const context = await (await browser).newContext({ viewport: { width: 1400, height: 900 }, ...options });
    // Only there to end a hang: a busy machine should not fail a test.
    context.setDefaultTimeout(120_000);
    try {
      const playground = new Playground(await context.newPage());
      await playground.page.goto(url);
      await playground.settle();
      await body(playground);
      assert.deepEqual(playground.errors, []);
      assert.deepEqual(
        playground.requests.filter((request) => !request.startsWith(url) && !request.startsWith("blob:")),
        [],
      );
    } finally {
      await context.close();
    }
  });
}
