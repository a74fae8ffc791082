// What the page shows for a manifest, and how it follows the user.

import assert from "node:assert/strict";
import { documents, lineOf, POOL, TAINTED_NODE, WEB } from "./manifests.ts";
import { pageTest } from "./playground.ts";

const SPREAD = documents(POOL, WEB);

pageTest("the example is answered on load, and the edit that it suggests works", async (playground) => {
  assert.match(await playground.verdict(), /2 of 21 pods stay Pending/);
  assert.equal(await playground.pods("Pending", "shop/web"), 2);

  await playground.retype("[us-west-2a, us-west-2b]", "values: [us-west-2a, us-west-2b, us-west-2c]");
  assert.match(await playground.verdict(), /All 21 pods are scheduled/);
  assert.equal(await playground.pods("us-west-2c", "shop/web"), 2);
});

pageTest("a paste shows its zones and a rejection, and an edit changes both", async (playground) => {
  await playground.paste(SPREAD);
  assert.match(await playground.verdict(), /All 4 pods are scheduled/);
  assert.equal(await playground.pods("eu-west-1a", "default/web"), 2);
  assert.equal(await playground.pods("eu-west-1b", "default/web"), 2);
  const row = await playground.typeRow("m5.large");
  assert.match(await row.innerText(), /2300m.*1930m/);

  await playground.retype("replicas: 4", "replicas: 6");
  assert.equal(await playground.pods("eu-west-1a", "default/web"), 3);
  await playground.retype("2300m", "requests: {cpu: 500m}");
  assert.match(await (await playground.typeRow("m5.large")).innerText(), /Eligible/);
});

pageTest("a reason selects its line", async (playground) => {
  await playground.paste(SPREAD);
  await (await playground.typeRow("c5.4xlarge")).locator("button.reason").click();
  assert.equal(await playground.selectedLine(), lineOf(SPREAD, "instance-family"));

  await (await playground.typeRow("m5.large")).locator("button.reason").press("Enter");
  assert.equal(await playground.selectedLine(), lineOf(SPREAD, "2300m"));
});

pageTest("characters beyond ASCII do not shift a selection", async (playground) => {
  const select = async (image: string) => {
    const container = `- {image: "${image}", name: web, resources: {requests: {cpu: 2300m}}}\n`;
    await playground.paste(`# ${image}\n${SPREAD.replace(/- name: web\n.*/s, container)}`);
    await (await playground.typeRow("m5.large")).locator("button.reason").click();
    return playground.selection();
  };
  const expected = await select("web");
  assert.match(expected, /2300m/);
  assert.equal(await select("🚀🚀é网"), expected);
});

pageTest("a step of the funnel selects its line and lists what it rejects", async (playground) => {
  const { page } = playground;
  await playground.paste(SPREAD);
  await playground.showTypes();
  const funnel = page.getByRole("list", { name: "Funnel" });
  const survivors = await funnel.locator(".remaining").last().innerText();
  await page.getByRole("button", { name: `Eligible ${survivors}`, exact: true }).click();
  const names = (await playground.showTable()).getByRole("rowheader");
  assert.equal(await names.first().innerText(), "m5.xlarge");

  await funnel.getByRole("button", { name: /instance-family/ }).click();
  assert.equal(await playground.selectedLine(), lineOf(SPREAD, "instance-family"));
  assert.equal(await (await playground.typeRow("c5.large")).count(), 1);
  assert.equal(await (await playground.typeRow("m5.large")).count(), 0);
});

pageTest("the explanation is of the chosen workload and pool", async (playground) => {
  const row = await playground.typeRow("g5.xlarge");
  const choose = async (name: string, value: string) => {
    await playground.page.getByRole("combobox", { name }).selectOption(value);
    await playground.settle();
    await playground.showTable();
  };
  assert.doesNotMatch(await row.innerText(), /Eligible/);
  await choose("Workload", "shop/recommender");
  assert.match(await row.innerText(), /≈\$.*Eligible as spot/s);
  await choose("NodePool", "general");
  assert.doesNotMatch(await row.innerText(), /Eligible/);
});

pageTest("a zone that counts but cannot be launched into is marked", async (playground) => {
  await playground.paste(documents(POOL, WEB, TAINTED_NODE));
  assert.match(
    await playground.group("eu-west-1c").locator(".cause").innerText(),
    /no node can be launched.*default\/web/s,
  );
  assert.equal(await playground.group("eu-west-1a").locator(".cause").count(), 0);
  assert.equal(await playground.pods("Pending", "default/web"), 2);
});

pageTest("the region is inferred until it is picked, and catalogs load one at a time", async (playground) => {
  const picker = playground.page.getByRole("combobox", { name: "Region" });
  const catalogs = () => playground.requests.flatMap((url) => url.match(/catalogs\/(.*)\.txt/)?.[1] ?? []);
  assert.equal(await picker.locator("option:checked").innerText(), "Automatic: us-west-2");
  assert.deepEqual(catalogs(), ["us-west-2"]);

  await playground.paste(documents(POOL.replace(/.*eu-west-1a.*\n/, ""), WEB));
  assert.equal(await picker.locator("option:checked").innerText(), "Automatic: us-east-1");
  assert.doesNotMatch(await playground.verdict(), /estimated/);

  await picker.selectOption("cn-north-1");
  await playground.settle();
  assert.match(await playground.verdict(), /cn-north-1.*≈\$.*estimated/s);
  assert.ok((await playground.pods("cn-north-1a", "default/web")) > 0);
  assert.deepEqual(catalogs(), ["us-west-2", "us-east-1", "cn-north-1"]);
});

pageTest("the corrected switch makes an unpriced offering usable", async (playground) => {
  const scenario = `apiVersion: dryfit/v1
kind: Scenario
spec:
  offerings:
    - {instanceType: "m5.*", price: unpublished}
`;
  await playground.paste(documents(POOL, WEB, scenario));
  assert.match(await playground.verdict(), /4 of 4 pods stay Pending/);
  await playground.page.getByRole("switch", { name: "Corrected" }).press("Space");
  await playground.settle();
  assert.match(await playground.verdict(), /All 4 pods are scheduled.*estimated/s);
});

pageTest("ten thousand pods are stacked, and all are accounted for", async (playground) => {
  await playground.paste(SPREAD.replace("replicas: 4", "replicas: 10000"));
  const verdict = await playground.verdict();
  assert.match(verdict, /All 10,000 pods are scheduled/);
  const cards = await playground.page.locator(".node .title").allInnerTexts();
  assert.ok(cards.length <= 8, `${cards.length} cards`);
  const nodes = cards.reduce((sum, card) => sum + Number(card.match(/×(\d+)/)?.[1] ?? 1), 0);
  assert.match(verdict, new RegExp(`\\b${nodes} new nodes`));
});

pageTest(
  "nothing overflows a phone's screen",
  async ({ page }) => {
    const overflowing = await page
      .locator("html, .masthead, .verdict, .report")
      .evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.className));
    assert.deepEqual(overflowing, []);
  },
  { viewport: { width: 360, height: 740 }, colorScheme: "dark" },
);
