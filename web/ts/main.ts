import init from "../generated/playground.js";
import { answered, preload } from "./engine.ts";

/** Of the first example. The build fills it in. */
declare const OPENING_REGION: string;

if (!location.hash && !hasDraft()) preload(OPENING_REGION);

try {
  await init({ module_or_path: new URL("playground.wasm", import.meta.url) });
} catch (error) {
  document.body.textContent = `The playground could not start: ${error}`;
}

// Tells the service worker that this release's files are still in use.
navigator.locks?.request(new URL(".", import.meta.url).href, { mode: "shared" }, () => new Promise(() => {}));
// It fetches every catalog, so it waits for the first answer. The page works without it too.
answered.then(() => navigator.serviceWorker?.register("service-worker.js")).catch(() => {});

function hasDraft(): boolean {
  try {
    return sessionStorage.getItem("dryfit-draft") !== null;
  } catch {
    return false;
  }
}
