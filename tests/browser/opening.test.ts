// Examples, files and reloads. None may lose the user's text.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { encodeLink } from "../../wasm-pkg/ts/link.ts";
import { documents, POOL, SPREAD, WEB } from "./manifests.ts";
import { type Playground, pageTest } from "./playground.ts";

function read(path: string): string {
  return readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
}

/** Drops the files on the editor, and gives what the page says of them. */
async function drop(playground: Playground, files: Record<string, string | Buffer>): Promise<string> {
  if (await playground.notice.count()) await playground.notice.getByLabel("Dismiss").click();
  const packed = Object.entries(files).map(([name, data]) => ({
    name,
    data: Buffer.from(data).toString("base64"),
  }));
  await playground.editor.evaluate((editor, packed) => {
    const dataTransfer = new DataTransfer();
    for (const { name, data } of packed) {
      dataTransfer.items.add(new File([Uint8Array.from(atob(data), (char) => char.charCodeAt(0))], name));
    }
    editor.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, packed);
  const said = await playground.notice.locator("p").innerText();
  await playground.settle();
  return said;
}

pageTest(
  "each example has a link, and the text that it replaces outlasts more examples and a reload",
  async (playground) => {
    const { page } = playground;
    const index: { name: string; title: string }[] = JSON.parse(read("web/examples/index.json"));
    const links = (await playground.dialog("Examples")).locator(".cards a");
    assert.deepEqual(
      await links.evaluateAll((all) => all.map((link) => link.getAttribute("href"))),
      index.map(({ name }) => `#example=${name}`),
    );
    await links.and(page.locator('[href$="=misspelt-capacity-type"]')).click();
    assert.match(await playground.notice.innerText(), /Your text is kept/);
    assert.equal(await playground.text(), read("web/examples/misspelt-capacity-type.yaml"));

    await playground.follow("#example=china-gpu-price");
    await playground.reload();
    assert.match(await playground.verdict(), /cn-north/);
    const earlier = (await playground.dialog("Examples")).locator(".earlier .plain");
    assert.deepEqual(await earlier.allInnerTexts(), ["NodePool, Deployment"]);
    await earlier.click();
    assert.equal(await playground.text(), SPREAD);

    await playground.follow("#example=misspelt-capacity-type");
    await playground.editor.press("ControlOrMeta+z");
    await playground.settle();
    await playground.follow("#example=absent");
    assert.match(await playground.notice.innerText(), /gallery does not have/);
    assert.equal(await playground.text(), SPREAD);
  },
  { text: SPREAD },
);

pageTest(
  "an edit and its options outlive a reload, though a link brought the text",
  async (playground) => {
    await playground.follow(await encodeLink({ text: SPREAD, options: { scale: { "default/web": 6 } } }));
    await playground.notice.getByText("Go back to it").waitFor();
    await playground.editor.press("ControlOrMeta+End");
    await playground.insert("# mine\n");
    await playground.reload();
    assert.equal(await playground.text(), `${SPREAD}# mine\n`);
    assert.match(await playground.verdict(), /All 6 pods/);

    await playground.page.locator(".toolbar").getByText("Clear").click();
    assert.equal(await playground.text(), "");
    await playground.notice.getByText("Go back to it").click();
    await playground.settle();
    assert.match(await playground.verdict(), /All 6 pods/);
  },
  { text: POOL },
);

pageTest(
  "a text that the browser has no room for is not left without a warning",
  async (playground) => {
    const { page } = playground;
    await page.evaluate(() => {
      for (let size = 1 << 23; size > 0; size >>= 1) {
        try {
          sessionStorage.setItem(`filler-${size}`, "x".repeat(size));
        } catch {}
      }
    });
    await playground.paste(SPREAD);
    await playground.notice.getByText("a reload would lose").waitFor();
    const asked = page.waitForEvent("dialog");
    await page.close({ runBeforeUnload: true });
    await (await asked).dismiss();
    assert.equal(await playground.text(), SPREAD);
  },
  { text: POOL },
);

pageTest(
  "files replace an example, follow the user's text, and come in any of the encodings",
  async (playground) => {
    const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");
    const pool = `# é 🚀\n${POOL}`;
    assert.equal(
      await drop(playground, { "pool.yaml": utf16(pool.replaceAll("\n", "\r\n")) }),
      "Opened pool.yaml.",
    );

    const pod =
      '{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": {"containers": [{"name": "a"}]}}';
    const files = { "web.yaml": utf16(WEB).swap16(), "pod\nkind: x.json": `\ufeff${pod}` };
    assert.equal(await drop(playground, files), "Added 2 files after your text.");
    const all = documents(`# pool.yaml\n${pool}`, `# web.yaml\n${WEB}`, `# pod kind: x.json\n${pod}`);
    assert.equal(await playground.text(), all);
    assert.match(await playground.verdict(), /All 5 pods are scheduled\n/);

    const binary = Buffer.from("a: 1\nb: é\0\n", "latin1");
    assert.match(await drop(playground, { "web.yaml": WEB, "old.yaml": binary }), /old.yaml:2: .* not text/);
    assert.match(
      await drop(playground, { "cut.yaml": utf16(WEB).subarray(0, -1) }),
      /cut.yaml is UTF-16, but damaged/,
    );
    assert.equal(await playground.text(), all);

    await playground.notice.getByLabel("Dismiss").click();
    const [chooser] = await Promise.all([
      playground.page.waitForEvent("filechooser"),
      playground.page.locator(".toolbar").getByText("Add files").press("Enter"),
    ]);
    await chooser.setFiles({ name: "more.yaml", mimeType: "text/plain", buffer: Buffer.from(WEB) });
    await playground.notice.getByText("Added more.yaml").waitFor();
  },
);

pageTest(
  "a catalog snapshot is checked, planned with, kept over a reload, and removed",
  async (playground) => {
    const { page } = playground;
    const snapshot = read("catalog-snapshots/ca-west-1.txt").replace("ca-west-1\tUSD", "ca-west-1\tCAD");
    assert.match(
      await drop(playground, { "cut.txt": snapshot.slice(0, 200) }),
      /^cut.txt: .*Nothing was opened/,
    );
    assert.match(
      await drop(playground, { "mine.txt": snapshot }),
      /instance types that mine.txt lists for ca-west-1/,
    );
    await playground.reload();
    assert.match(await playground.verdict(), /ca-west-1.*CAD/s);
    assert.match(await (await playground.dialog("Share")).innerText(), /snapshot is not in the link/);
    await page.keyboard.press("Escape");

    await page.getByLabel("Remove the catalog").click();
    await playground.settle();
    assert.match(await playground.verdict(), /us-east-1.*\$/s);
  },
  { text: documents(POOL.replace(/.*eu-west-1a.*\n/, ""), WEB) },
);

pageTest(
  "another text's answer is shown from its top, and an edit leaves the answer where it is",
  async (playground) => {
    const scrolled = () => playground.page.locator(".report").evaluate((report) => report.scrollTop);
    await playground.showTypes();
    await playground.retype("replicas: 4", "replicas: 5");
    assert.ok((await scrolled()) > 0);
    await playground.follow("#example=third-zone");
    assert.equal(await scrolled(), 0);
    await playground.showTypes();
    await playground.paste(SPREAD);
    assert.equal(await scrolled(), 0);
  },
  { text: SPREAD },
);

pageTest(
  "the controller's address opens its cluster with its catalog, or says why not",
  async (playground) => {
    const { page } = playground;
    const contentType = "text/plain";
    await page.route("**/cluster/*", (route) =>
      route.fulfill({ status: 503, contentType, body: "Not synced." }),
    );
    await playground.follow("#cluster");
    assert.match(await playground.notice.innerText(), /could not be read: Not synced\. What is shown/);
    assert.match(playground.errors.splice(0).join(), /503/);

    await page.route("**/cluster/manifests.yaml", (route) => route.fulfill({ body: WEB }));
    await page.route("**/cluster/catalog.txt", (route) =>
      route.fulfill({ path: "catalog-snapshots/eu-north-1.txt" }),
    );
    await playground.reload();
    assert.match(await playground.verdict(), /All 4 pods are scheduled.*eu-north-1/s);
  },
);
