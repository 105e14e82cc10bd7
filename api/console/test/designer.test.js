// A designer at work in the village.

import assert from "node:assert/strict";
import { test } from "node:test";

import { VILLAGE, browse, eventually, paste, pixelsOf, serve, textOf } from "./support.js";

/** Only one child has any courage to speak of, and no child has this much. */
const DARE = `# A child dares a grown-up.
start: manual
priority: 50
roles:
  child:
    tags: [child]
    where:
      - child.courage > 0.97
  elder:
    where:
      - elder.age > 30
      - dist(child, elder) < 30
phases:
  - name: stare
    play:
      child: {wait: 30m}
`;

test("a situation that cannot be cast is explained, repaired, and seen on the map", async (t) => {
  const server = await serve(t, ["--load", VILLAGE]);
  const page = await browse(t);
  await page.goto(server.url);
  await eventually(
    "the villagers are drawn",
    async () => (await pixelsOf(page, "idle")) + (await pixelsOf(page, "schedule")) > 100,
  );
  assert.equal(await pixelsOf(page, "scene"), 0);

  await page.getByRole("link", { name: "Content" }).click();
  await page.getByLabel("Name of a new situation").fill("dare");
  await page.keyboard.press("Enter");
  await paste(page, DARE.replace("child.courage", "child.curage"));
  await page.getByRole("region", { name: "Diagnostics" }).getByText("did you mean courage?").waitFor();
  assert.equal(await page.locator(".has-error").textContent(), "      - child.curage > 0.97");
  assert.equal((await page.locator(".mark-error").allTextContents()).join(""), "curage");

  await paste(page, DARE);
  await page.getByRole("heading", { name: "It cannot be cast" }).waitFor();
  const conflict = page.getByRole("region", { name: "Conflict" }).getByRole("listitem");
  assert.deepEqual(await conflict.allTextContents(), ["child.courage > 0.97"]);
  assert.equal((await page.locator(".mark-conflict").allTextContents()).join(""), "child.courage > 0.97");
  assert.equal(await page.locator(".funnel .short").first().textContent(), "child.courage > 0.970");
  await page.getByRole("region", { name: "Nearest miss" }).waitFor();
  assert.equal((await server.call("GET", "/village/content")).situations.dare, undefined);

  await page
    .getByRole("button", { name: /^Apply/ })
    .first()
    .click();
  await page.getByRole("heading", { name: "It can be cast" }).waitFor();
  await page.getByRole("button", { name: "Publish" }).click();
  await page.getByText("published", { exact: true }).waitFor();
  await page.getByRole("button", { name: "Start this scene" }).click();

  await page.getByRole("navigation", { name: "Running scenes" }).getByText("dare").waitFor();
  await eventually("the scene is drawn", async () => (await pixelsOf(page, "scene")) > 500);
  const [scene] = (await server.call("GET", "/village/scenes?situation=dare")).scenes;
  const cast = page.getByRole("region", { name: `Scene ${scene.id}` });
  await cast.getByRole("link", { name: scene.roles.child[0], exact: true }).click();
  assert.match(await page.locator(".tree .tip").textContent(), /wait.*running/);

  // The text comes back as typed, comment and all, and says what is now in the way.
  await page.goto(`${server.url}/#/village/situations/dare`);
  await page.reload();
  assert.equal(await textOf(page), DARE);
  await page.getByRole("region", { name: "In the way" }).getByText(`is playing child in dare`).waitFor();
});

test("every stored situation reads back from the editor without a mistake", async (t) => {
  const server = await serve(t, ["--load", VILLAGE]);
  const page = await browse(t);
  const names = Object.keys((await server.call("GET", "/village/content")).situations);
  assert.ok(names.length >= 12);
  for (const name of names) {
    await page.goto(`${server.url}/#/village/situations/${name}`);
    await page.getByRole("heading", { name, exact: true }).waitFor();
    assert.match(await page.locator(".verdict h2").textContent(), /^It (can|cannot) (be cast|start now)/, name);
  }
});

test("the clock, the views and the editor work by keyboard alone", async (t) => {
  const server = await serve(t, ["--load", VILLAGE, "--clock", "1"]);
  const page = await browse(t);
  const clock = () => server.call("GET", "/village/clock");
  await page.goto(server.url);
  await page.getByText("idle").waitFor();
  await page.keyboard.press("p");
  await page.getByRole("button", { name: "Resume" }).waitFor();
  await page.keyboard.press("]");
  await eventually("the clock is faster", async () => (await clock()).rate === 5);
  const before = await clock();
  await page.getByRole("button", { name: "Skip 8h" }).press("Enter");
  await eventually("the clock has skipped", async () => Math.abs((await clock()).time - before.time - 8 * 3600) < 0.01);

  await page.keyboard.press("/");
  await page.keyboard.type("edwin\n");
  await page.getByRole("region", { name: "NPC" }).getByText("edwin").first().waitFor();
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "edwin" }).waitFor();
  for (const part of ["Schedule", "Live tree", "Utility", "Links", "Beliefs"])
    await page.getByRole("region", { name: part }).waitFor();

  await page.keyboard.press("2");
  await page.locator(".tracks a").first().waitFor();
  await page.getByRole("group", { name: "Scenes" }).press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.getByRole("region", { name: /^Scene s\d+/ }).waitFor();

  await page.keyboard.press("5");
  await page.getByRole("button", { name: /^Now, worth/ }).waitFor();
  assert.ok((await page.locator("ol.plan li").count()) > 1);

  await page.goto(`${server.url}/#/village/situations/typed`);
  const text = page.getByLabel("Text, as YAML");
  await text.press("ControlOrMeta+a");
  await page.keyboard.type("roles:\na:\ntags: [child]\n");
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.type("b: {}");
  assert.equal(await textOf(page), "roles:\n  a:\n    tags: [child]\n  b: {}");
  await page.keyboard.press("Control+Enter");
  await page.getByText("published", { exact: true }).waitFor();
  await page.keyboard.press("Escape");
  await page.keyboard.press("Tab");
  assert.equal(await page.locator(":focus").textContent(), "Right now");
});

test("a city of 10,000 is drawn whole, and any one of them can be found", async (t) => {
  const server = await serve(t, []);
  const entities = Array.from({ length: 10_000 }, (_, n) => ({
    id: `npc_${n}`,
    pos: [10 * (n % 100), 10 * Math.floor(n / 100)],
    held: n < 100,
  }));
  await server.call("POST", "", { id: "city" });
  await server.call("POST", "/city/content", { entities });
  const page = await browse(t);
  await page.goto(server.url);
  await eventually("every dot is drawn", async () => (await pixelsOf(page, "idle")) >= 9900);

  await page.getByRole("button", { name: "idle 9,900" }).click();
  await eventually("the idle are hidden", async () => (await pixelsOf(page, "idle")) < 100);
  assert.ok((await pixelsOf(page, "held")) >= 100);
  await page.getByRole("button", { name: "idle 9,900" }).click();

  // The search brings one to the middle, so a click there finds the same.
  await page.getByLabel("Find on the map").fill("npc_7777");
  await page.keyboard.press("Enter");
  const card = page.getByRole("region", { name: "NPC" });
  await card.getByText("npc_7777").waitFor();
  await page.keyboard.press("Escape");
  await card.waitFor({ state: "detached" });
  await page.locator("canvas").click();
  await card.getByText("npc_7777").click();
  await page.getByText("and 9,800 more").waitFor();
});
