// With no network, and while a new release replaces the old.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Page } from "playwright-core";
import { POOL, SPREAD } from "./manifests.ts";
import { browserTest, Playground, pageTest } from "./playground.ts";

const RELEASE = /releases\/[\da-f]{12}\//g;
const NEXT = "releases/000000000000/";

/** A host that serves the site at `url` under a path of its own, and can fail or deploy. */
async function startHost(url: string) {
  const [current = ""] = (await (await fetch(url)).text()).match(RELEASE) ?? [];
  const host = { current, release: current, isUp: true, lacks: "nothing", url: "", close: () => {} };
  const server = createServer(async (request, response) => {
    if (!host.isUp) return request.socket.destroy();
    const path = request.url?.replace("/other/place/", "") ?? "";
    const isGone = (path.startsWith("releases/") && !path.startsWith(host.release)) || path === host.lacks;
    if (isGone) return response.writeHead(404).end();
    const file = await fetch(url + path.replace(host.release, current));
    const namesRelease = path === "" || path === "service-worker.js";
    const body = namesRelease ? (await file.text()).replace(RELEASE, host.release) : await file.arrayBuffer();
    // Nothing may come from the HTTP cache.
    response.writeHead(file.status, {
      "content-type": file.headers.get("content-type") ?? "",
      "cache-control": "no-store",
    });
    return response.end(typeof body === "string" ? body : Buffer.from(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  host.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/other/place/`;
  host.close = () => server.close().closeAllConnections();
  return host;
}

/** The releases that the page's files came from. */
async function releases(page: Page): Promise<string[]> {
  const urls = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  return [...new Set(urls.join().match(RELEASE))];
}

/** Has the browser look for a new service worker, and gives the state that it ends in. */
function update(page: Page): Promise<string> {
  return page.evaluate(async () => {
    const registration = await navigator.serviceWorker.ready;
    await registration.update();
    const worker = registration.installing ?? registration.waiting ?? registration.active;
    while (worker && worker.state !== "activated" && worker.state !== "redundant") {
      await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
    }
    return worker?.state ?? "absent";
  });
}

browserTest("a reload works offline, and never gives a mix of two releases", async (browser, url) => {
  const [host, context] = await Promise.all([startHost(url), browser.newContext()]);
  try {
    context.setDefaultTimeout(120_000);
    const page = await context.newPage();
    const playground = new Playground(page);
    await page.goto(`${host.url}#example=misspelt-capacity-type`);
    await page.waitForFunction(() => navigator.serviceWorker.controller);

    // Half of a new release is out when the network goes.
    Object.assign(host, { release: NEXT, lacks: `${NEXT}playground.wasm` });
    assert.equal(await update(page), "redundant");
    host.isUp = false;
    await playground.reload();
    assert.deepEqual(await releases(page), [host.current]);
    await playground.follow("#example=china-gpu-price");
    assert.match(await playground.verdict(), /Pending.*cn-north/s);

    // The open page keeps its own release, which the host no longer has.
    Object.assign(host, { isUp: true, lacks: "nothing" });
    assert.equal(await update(page), "activated");
    await playground.paste(SPREAD);
    assert.match(await playground.verdict(), /All 4 pods are scheduled.*eu-west-1/s);
    assert.deepEqual(await releases(page), [host.current]);

    host.isUp = false;
    await playground.reload();
    assert.deepEqual(await releases(page), [NEXT]);
    assert.match(await playground.verdict(), /All 4 pods are scheduled/);
    assert.deepEqual(
      playground.requests.filter((it) => !it.startsWith(host.url) && !it.startsWith("blob:")),
      [],
    );
  } finally {
    await context.close();
    host.close();
  }
});

pageTest(
  "offline with no service worker, the engine restarts, and a missing region is named",
  async (playground) => {
    const { page } = playground;
    await page.context().setOffline(true);
    await page
      .workers()[0]
      ?.evaluate("TextEncoder.prototype.encodeInto = () => { throw new RangeError(); }; 0");
    await playground.paste(`# é\n${SPREAD}`);
    assert.match(await playground.verdict(), /engine crashed/);
    await playground.paste(SPREAD);
    assert.match(await playground.verdict(), /All 4 pods are scheduled/);

    await playground.paste(SPREAD.replaceAll("eu-west-1", "sa-east-1"));
    assert.match(await playground.verdict(), /sa-east-1.*the network failed/);
    assert.match(playground.errors.splice(0).join(), /ERR_INTERNET_DISCONNECTED/);
  },
  { text: POOL },
);
