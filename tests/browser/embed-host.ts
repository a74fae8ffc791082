// Somebody else's site: another origin, under the very policy that docs/embedding.md gives.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { BrowserContextOptions, Locator, Page } from "playwright-core";
import type { DemoElement } from "../../wasm-pkg/embed/element.ts";
import type { Plan } from "../../wasm-pkg/ts/types.ts";
import { browserTest } from "./playground.ts";

const TYPES: Record<string, string> = { html: "text/html", css: "text/css", yaml: "text/yaml" };

function policy(site: string): string {
  const manual = readFileSync(new URL("../../docs/embedding.md", import.meta.url), "utf8");
  const [, documented] = /^Content-Security-Policy: (.*)$/m.exec(manual) ?? [];
  assert.ok(documented);
  // The second part is for the host's own sheet.
  return `${documented.replaceAll("https://dryfit.example.com", new URL(site).origin)}; style-src 'self'`;
}

export function escapeHtml(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}

export function markup(yaml: string, attributes = ""): string {
  return `<dryfit-demo ${attributes}><pre><code>${escapeHtml(yaml)}</code></pre></dryfit-demo>`;
}

export function diffMarkup(before: string, after: string): string {
  return `<dryfit-demo diff><pre>${escapeHtml(before)}</pre><pre>${escapeHtml(after)}</pre></dryfit-demo>`;
}

export class Demo {
  readonly element: Locator;
  readonly editor: Locator;
  readonly panel: Locator;

  constructor(element: Locator) {
    this.element = element;
    this.editor = element.getByRole("textbox", { name: "Manifests" });
    this.panel = element.getByRole("tabpanel");
  }

  /** Waits for the demo to start by itself, and to answer its present text. */
  async verdict(): Promise<string> {
    await this.element.and(this.element.page().locator("[state=ready], [state=failed]")).waitFor();
    return this.element.getByRole("status").innerText();
  }

  plan(): Promise<Plan> {
    return this.element.evaluate((demo: DemoElement) => demo.plan());
  }

  text(): Promise<string> {
    return this.element.evaluate((demo: DemoElement) => demo.text);
  }

  setText(text: string): Promise<void> {
    return this.element.evaluate((demo: DemoElement, text) => {
      demo.text = text;
    }, text);
  }

  button(name: string | RegExp): Locator {
    return this.element.getByRole("button", { name });
  }

  /** Opens a view, and gives its text on one line. */
  async view(name: string): Promise<string> {
    await this.element.getByRole("tab", { name }).click();
    await this.element.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
    return (await this.panel.innerText()).replace(/\s+/g, " ");
  }
}

export class Host {
  readonly page: Page;
  /** The address of dryfit's site. */
  readonly site: string;
  readonly origin: string;
  readonly files: Map<string, string>;
  readonly requests: string[] = [];
  /** The browser logs a breach of the policy as one of these. A test that causes one takes it out. */
  readonly errors: string[] = [];

  constructor(page: Page, site: string, origin: string, files: Map<string, string>) {
    [this.page, this.site, this.origin, this.files] = [page, site, origin, files];
    page.context().on("request", (request) => this.requests.push(request.url()));
    page.on("pageerror", (error) => this.errors.push(String(error)));
    page.on("console", (message) => message.type() === "error" && this.errors.push(message.text()));
  }

  async open(
    body: string,
    script = `<script type="module" src="${this.site}embed.js"></script>`,
  ): Promise<void> {
    const viewport = '<meta name="viewport" content="width=device-width">';
    const head = `<meta charset="utf-8">${viewport}<title>Host</title><link rel="stylesheet" href="host.css">`;
    await this.openWhole(`<!doctype html><html lang="en">${head}${script}<body><main>${body}</main>`);
  }

  async openWhole(html: string): Promise<void> {
    this.files.set("/index.html", html);
    await this.page.goto(`${this.origin}/index.html`);
  }

  demo(index = 0): Demo {
    return new Demo(this.page.locator("dryfit-demo").nth(index));
  }

  /** What has been asked of dryfit's site, in order of name. */
  downloads(): string[] {
    const own = this.requests.filter((url) => url.startsWith(this.site));
    return own.map((url) => url.slice(this.site.length)).sort();
  }
}

/** It also fails on a console error, or a request to a third origin. */
export function hostTest(
  name: string,
  body: (host: Host) => Promise<void>,
  options: BrowserContextOptions = {},
): void {
  browserTest(name, async (browser, site) => {
    const files = new Map([["/host.css", ":root { color-scheme: light dark }"]]);
    const server = createServer(({ url = "" }, response) => {
      const type = TYPES[url.split(".").at(-1) ?? ""] ?? "text/plain";
      const status = files.has(url) ? 200 : url === "/favicon.ico" ? 204 : 404;
      response.writeHead(status, { "content-type": type, "content-security-policy": policy(site) });
      response.end(files.get(url));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const context = await browser.newContext({ viewport: { width: 720, height: 900 }, ...options });
    // Only there to end a hang: a busy machine should not fail a test.
    context.setDefaultTimeout(120_000);
    try {
      const host = new Host(await context.newPage(), site, origin, files);
      await body(host);
      assert.deepEqual(host.errors, []);
      const isOurs = (url: string) => [site, `${origin}/`, "blob:"].some((start) => url.startsWith(start));
      assert.deepEqual(
        host.requests.filter((url) => !isOurs(url)),
        [],
      );
    } finally {
      await context.close();
      server.close();
    }
  });
}
