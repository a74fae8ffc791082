// Measures the built playground in Chromium. `cargo xtask bench-page` runs it.

import { gzipSync } from "node:zlib";
import type { Browser, Page } from "playwright-core";
import { startChromium } from "../tests/browser/chromium.ts";
import { documents, EXAMPLE, POOL, WEB } from "../tests/browser/manifests.ts";
import { encodeLink } from "../wasm-pkg/ts/link.ts";

const [url = "", keystrokes] = process.argv.slice(2);
if (!keystrokes) throw new Error("usage: bench.ts URL KEYSTROKES");

/** Not counted, since the browser is still compiling. */
const WARM_UP = 4;
/** About 100 words a minute. */
const TYPING_GAP_MS = 120;

function report(name: string, value: number, unit: string, most?: number): void {
  const verdict = most === undefined ? "" : `  ${value <= most ? "within" : "OVER"} ${most}`;
  console.log(`${name.padEnd(62)}${value.toFixed(0).padStart(7)} ${unit}${verdict}`);
  if (most !== undefined && value > most) process.exitCode = 1;
}

function quantile(values: number[], share: number): number {
  const value = values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];
  if (value === undefined) throw new Error("nothing was measured");
  return value;
}

async function settle(page: Page): Promise<void> {
  await page.waitForFunction(
    () => document.querySelector(".answer") && !document.querySelector('[aria-busy="true"]'),
  );
}

async function open(browser: Browser, fragment: string): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, serviceWorkers: "block" });
  page.setDefaultTimeout(300_000);
  await page.goto(url + fragment);
  await settle(page);
  return page;
}

/** Of all that a first visit asks for, in thousands of bytes after `gzip -9`. */
async function sizes(browser: Browser): Promise<void> {
  const page = await open(browser, "");
  const files = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  await page.close();
  const parts: [string, RegExp, number?][] = [
    ["The engine and its worker", /engine\/[^/]+$/, 600],
    ["The catalog", /catalogs\//],
    ["The page's WebAssembly", /playground\.wasm$/],
    ["Scripts, HTML and CSS", /(?<!engine\/.*|\.wasm)$/],
    ["All that the first answer needs", /./, 1200],
  ];
  const weigh = async (file: string) =>
    gzipSync(await (await fetch(file)).arrayBuffer(), { level: 9 }).length / 1000;
  const fetched = [url, ...new Set(files)].filter((file) => file.startsWith(url));
  const weighed = await Promise.all(fetched.map(async (file) => ({ file, size: await weigh(file) })));
  for (const [name, pattern, most] of parts) {
    const size = weighed.filter(({ file }) => pattern.test(file)).reduce((sum, it) => sum + it.size, 0);
    report(name, size, "KB", most);
  }
}

/** Opens the text, with the cursor after the first replica count. */
async function openAtReplicas(browser: Browser, text: string): Promise<Page> {
  const page = await open(browser, await encodeLink({ text }));
  const line = text.split("\n").findIndex((it) => it.includes("replicas:"));
  await page.locator(".cm-content").press("ControlOrMeta+Home");
  for (let passed = 0; passed < line; passed++) await page.keyboard.press("ArrowDown");
  await page.keyboard.press("End");
  return page;
}

/** Types over the last digit, so that each keystroke changes the answer. */
async function retypeDigit(page: Page, stroke: number): Promise<void> {
  await page.keyboard.press("Shift+ArrowLeft");
  await page.keyboard.press(`${7 + (stroke % 3)}`);
}

/** From the key's event to the end of the frame that shows the new verdict, and to that with its fixes. */
async function keystroke(browser: Browser, name: string, text: string): Promise<void> {
  const page = await openAtReplicas(browser, text);
  const times = await page.evaluateHandle(() => {
    const times = { verdict: [] as number[], whole: [] as number[] };
    let pressed = 0;
    addEventListener(
      "keydown",
      ({ timeStamp }) => {
        pressed = timeStamp;
      },
      { capture: true },
    );
    for (const [selector, list] of [
      [".answer", times.verdict],
      [".findings", times.whole],
    ] as const) {
      let wasBusy = false;
      new MutationObserver(() => {
        const [since, isBusy] = [pressed, document.querySelector(selector)?.ariaBusy === "true"];
        if (wasBusy && !isBusy)
          requestAnimationFrame(() => setTimeout(() => list.push(performance.now() - since)));
        wasBusy = isBusy;
      }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["aria-busy"] });
    }
    return times;
  });
  for (let stroke = 0; stroke < WARM_UP + Number(keystrokes); stroke++) {
    await retypeDigit(page, stroke);
    await page.waitForFunction(([times, stroke]) => times.whole.length > stroke, [times, stroke] as const, {
      polling: 100,
    });
    await settle(page);
  }
  const { verdict, whole } = await times.jsonValue();
  report(`${name}: keystroke to answer, median`, quantile(verdict.slice(WARM_UP), 0.5), "ms", 50);
  report(`${name}: keystroke to answer, 90th percentile`, quantile(verdict.slice(WARM_UP), 0.9), "ms");
  report(
    `${name}: to findings and fixes, after the pause, median`,
    quantile(whole.slice(WARM_UP), 0.5),
    "ms",
  );
  await page.close();
}

/** From each key's event to the end of the next frame, while plans run, and while they are drawn. */
async function typing(browser: Browser): Promise<void> {
  const page = await openAtReplicas(browser, documents(POOL, WEB.replace("replicas: 4", "replicas: 10000")));
  const seen = await page.evaluateHandle(() => {
    const seen = { delays: [] as number[], longTasks: [0] };
    addEventListener(
      "keydown",
      ({ key, timeStamp }) => {
        if (/\d/.test(key))
          requestAnimationFrame(() => setTimeout(() => seen.delays.push(performance.now() - timeStamp)));
      },
      { capture: true },
    );
    new PerformanceObserver((tasks) => {
      seen.longTasks.push(...tasks.getEntries().map(({ duration }) => duration));
    }).observe({ type: "longtask" });
    return seen;
  });
  for (let stroke = 0; stroke < 2 * Number(keystrokes); stroke++) {
    await retypeDigit(page, stroke);
    await page.waitForTimeout(TYPING_GAP_MS);
  }
  await settle(page);
  const verdict = await page.locator(".verdict").innerText();
  if (!/All 10,00\d pods/.test(verdict)) throw new Error(`the large plan went wrong: ${verdict}`);
  const { delays, longTasks } = await seen.jsonValue();
  report("10,000 pods: keystroke to its letter, 90th percentile", quantile(delays, 0.9), "ms", 50);
  report("10,000 pods: longest task of the page (0 if under 50)", quantile(longTasks, 1), "ms", 100);
  await page.close();
}

const browser = await startChromium();
try {
  await sizes(browser);
  await keystroke(browser, "A pool and a workload", documents(POOL, WEB));
  await keystroke(browser, "The first example", EXAMPLE);
  await typing(browser);
} finally {
  await browser.close();
}
