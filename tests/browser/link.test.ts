// The format of share links.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { decodeLink, encodeLink } from "../../wasm-pkg/ts/link.ts";
import { POOL } from "./manifests.ts";

/** Links like this one are out in the world. Add to these, and never change one. */
const VERSION_1 =
  "#share=1.eJyrVipJrShRslLKzsxLsVIIyE9RUFY4vFLh-d6JCh_mz2qIyVPSUcovKMnMzytWsqpWKkpNz8zPU7JSSs7TzcsvKsnQNVTSUUrOLypKTS5JTVGyKikqTdVRKk5OzEkFqS_OyC_QL09NUrIyNKqtrQUA3-gnrA";

function pack(content: string | Buffer): string {
  return `#share=1.${deflateSync(content).toString("base64url")}`;
}

test("a link of version 1 opens", async () => {
  assert.deepEqual(await decodeLink(`https://example.org/dryfit/${VERSION_1}`), {
    text: "kind: Pod # é 网 🚀\n",
    options: { region: "cn-north-1", corrected: true, scale: { "shop/web": 12 } },
  });
});

test("any text comes back as it was, from a link that ends in no punctuation", async () => {
  const numbered = Array.from({ length: 300 }, (_, index) => `replicas: ${index * 7919}`);
  for (const text of ["", "\ufeff\r\n\0\ud800", "网🚀".repeat(50_000), POOL, ...numbered]) {
    const link = await encodeLink({ text });
    assert.match(link, /^#share=1\.[\w-]*[a-zA-Z\d]$/);
    assert.deepEqual(await decodeLink(link), { text, options: {} });
  }
});

test("another fragment is no link", async () => {
  for (const other of ["", "#", "#example=shop", "https://example.org/"]) {
    assert.equal(await decodeLink(other), undefined);
  }
});

test("a link that is cut short, changed or of the wrong shape is damaged", async () => {
  const cut = Array.from({ length: VERSION_1.length - 7 }, (_, index) => VERSION_1.slice(0, 7 + index));
  const changed = `${VERSION_1.slice(0, 40)}AAAA${VERSION_1.slice(44)}`;
  const shapes = ["null", "[]", '{"text":1}', '{"text":"","options":[]}', '{"text":"","options":null}', "{"];
  const notUtf8 = pack(Buffer.from('{"text":"\xff"}', "latin1"));
  for (const link of [...cut, changed, ...shapes.map(pack), notUtf8, "#share=1.<b>", "#share=0.AA"]) {
    await assert.rejects(decodeLink(link), { reason: "damaged" }, link);
  }
});

test("a later version is told from damage", async () => {
  await assert.rejects(decodeLink("#share=2.anything"), { reason: "newer" });
});

test("too much is refused, whether packed or unpacked", async () => {
  const spaces = " ".repeat(17 * 1024 * 1024);
  await assert.rejects(decodeLink(pack(`{"text":"${spaces}"}`)), { reason: "oversized" });
  await assert.rejects(decodeLink(`#share=1.${"A".repeat(1_000_004)}`), { reason: "oversized" });
  await assert.rejects(encodeLink({ text: spaces }), { reason: "oversized" });
  await assert.rejects(encodeLink({ text: randomBytes(800_000).toString("hex") }), { reason: "oversized" });
});
