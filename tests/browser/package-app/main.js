import { plan } from "dryfit";
import text from "./input.yaml?raw";

/** @param {import("dryfit").Plan} plan @param {string} where */
function show({ summary, nodes }, where) {
  const output = document.body.appendChild(document.createElement("output"));
  output.textContent = `${where}: ${summary.scheduled} pods on ${nodes[0]?.instanceType}`;
}

show(await plan(text), "page");

const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
worker.onmessage = ({ data }) => data.kind === "report" && show(JSON.parse(data.json), "worker");
worker.postMessage({ sources: [{ name: "input.yaml", text }], options: {}, report: { kind: "plan" } });
