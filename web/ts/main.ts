import init from "../generated/playground.js";

try {
  await init({ module_or_path: new URL("playground.wasm", import.meta.url) });
} catch (error) {
  document.body.textContent = `The playground could not start: ${error}`;
}
