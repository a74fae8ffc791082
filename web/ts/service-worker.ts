// Keeps the playground working offline.
//
// All of a release but index.html lies under `releases/HASH/`, where nothing ever changes, and
// index.html names the release. So no cache, this one or another, can give a mix of two.

// The build fills these in. Paths are from the site's root.
declare const RELEASE: string;
declare const FILES: string[];

// TypeScript's own types for a worker cannot be loaded beside those of a page.
interface Lasting extends Event {
  waitUntil(work: Promise<unknown>): void;
}
interface Fetching extends Lasting {
  request: Request;
  respondWith(response: Promise<Response>): void;
}
declare const self: {
  addEventListener(type: "install" | "activate", listener: (event: Lasting) => void): void;
  addEventListener(type: "fetch", listener: (event: Fetching) => void): void;
  skipWaiting(): Promise<void>;
  clients: { claim(): Promise<void> };
};

/** A network that says nothing for this long counts as none. */
const PATIENCE_MS = 3000;

const root = new URL(".", location.href).href;
const releases = `${root}releases/`;
/** Names the cache, and the lock that each of its pages holds. Other sites may share the origin. */
const release = root + RELEASE;

async function install(): Promise<void> {
  const page = await fetch(root, { cache: "no-cache" });
  if (!page.ok || !(await page.clone().text()).includes(RELEASE)) {
    throw new Error("the site is between two releases");
  }
  const cache = await caches.open(release);
  await cache.addAll(FILES);
  await cache.put(root, page);
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  const { held = [] } = await navigator.locks.query();
  const inUse = [release, ...held.map(({ name }) => name)];
  for (const name of await caches.keys()) {
    if (name.startsWith(releases) && !inUse.includes(name)) await caches.delete(name);
  }
  await self.clients.claim();
}

/** From the network if it can be, so that a reload gives the newest release. */
async function page(request: Request): Promise<Response> {
  const kept = await caches.match(root, { cacheName: release });
  if (!kept) return fetch(request);
  // Past the HTTP cache, which may name a release that is gone.
  const fresh = fetch(request, { cache: "no-cache" }).then(
    (response) => (response.status >= 500 ? kept : response),
    () => kept,
  );
  return Promise.race([fresh, new Promise<Response>((resolve) => setTimeout(resolve, PATIENCE_MS, kept))]);
}

async function file(request: Request): Promise<Response> {
  return (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const [address = ""] = request.url.split(/[?#]/);
  if (request.method !== "GET") return;
  if (address === root || address === `${root}index.html`) event.respondWith(page(request));
  else if (address.startsWith(releases)) event.respondWith(file(request));
});

export {};
