import { fix, loadCatalog, parseCatalog, plan } from "dryfit";
import text from "./input.yaml?raw";

/** The test's, which notes what has been downloaded by then. @type {(line: string) => Promise<void>} */
const say = window.say;

/** @param {import("dryfit").Plan} plan @param {string} where */
function show({ summary, nodes }, where) {
  return say(`${where}: ${summary.scheduled} pods on ${nodes[0]?.instanceType}`);
}

await show(await plan(text), "page");

const shipped = await loadCatalog("eu-west-1");
const own = await parseCatalog((await import("./own.txt?raw")).default);
const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
/** @param {import("dryfit").WorkerRequest["report"]} report */
function ask(report) {
  worker.postMessage({ sources: [{ name: "input.yaml", text }], options: {}, report });
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => {
      if (data.kind === "report") resolve(JSON.parse(data.json));
      else if (data.kind !== "started") reject(new Error(data.message));
    };
  });
}
await show(await ask({ kind: "plan" }), "worker");

// The compact engine made both catalogs, and now they serve the full one.
await show((await fix(text.replace("on-demand", "ondemand"), { catalog: shipped })).plan, "page, fixed");
await show(await plan(text, { catalog: own, packing: "cheapest", maxNodeCpu: 4 }), "page, cheapest");

// The same input as before, whose run the worker has kept in the compact engine.
const { region } = await ask({ kind: "consolidate", at: "2026-01-01T00:00:00Z" });
await say(`worker: consolidated in ${region}`);
document.body.append("Done");
