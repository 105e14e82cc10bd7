// Contests, fuzzy rules, learning, new people and named runs, as the views show them.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ARENA, open } from "./arena.js";
import { eventually, paste, press, publish, textOf } from "./support.js";

test("an NPC's page shows its bout and what it has learnt, and the timeline words what happened", async (t) => {
  const { server, page, go, start, step } = await open(t);
  await start("burgle", { who: ["ada"], cue: ["<i>ed"], thing: ["bruin"] });
  await step(10);
  await start("practice", { one: ["ada"], other: ["bo"] });
  await step(1);
  await go("people/ada");
  const [bout] = (await server.call("GET", "/w/entities/ada/why")).bouts;
  for (const [side, id] of ["ada", "bo"].entries()) {
    const view = page.getByRole("group", { name: `Decision of ${id}` });
    await view.waitFor();
    const { moves, line } = bout.decisions[side];
    const names = (some) => some.map(({ move }) => move);
    assert.deepEqual(await view.locator(".moves .grow").allTextContents(), names(moves));
    assert.deepEqual(await view.locator(".expected .badge").allTextContents(), names(line));
    for (const [index, text] of (await view.locator(".worth").allTextContents()).entries())
      assert.ok(Math.abs(Number(text) - moves[index].value) < 0.01, text);
  }
  const health = page.getByRole("row", { name: "health" }).getByRole("cell");
  assert.deepEqual(await health.allTextContents(), bout.variables.health.map(String));
  assert.match(await page.getByRole("region", { name: "Associations" }).textContent(), /<i>ed→bruin40%/);
  assert.match(await page.getByRole("region", { name: "Learnt" }).textContent(), /climb for break_in1 try.*100%/);

  await start("hold_up", {});
  await step("1h", { kind: "update", id: "flo", dead: true });
  await step(0, { kind: "put", entity: { id: "hero", kind: "player", pos: [2, 0] } });
  await server.call("POST", "/w/drafts", {
    texts: [{ text: "situations: {duel: {extends: practice, roles: {one: {kind: player}}}}" }],
    start: { situation: "duel" },
  });
  await step(1);
  await go("timeline");
  const wordings = [/flodied/, /rook_1appeared.*bandit/, /rook_1left the world/, /sparring(won by|drawn).*swing ×\d/];
  for (const hasText of [...wordings, /sparringwaits for hero to move.*swing, parry/])
    await page.locator(".events li").filter({ hasText }).first().waitFor();
});

test("a move that a poor player made at random is marked as a slip", async (t) => {
  const { server, page, go, start, step } = await open(
    t,
    ARENA.replace("budget: 500", "skill: 0").replace("default: 6", "default: 99"),
  );
  await start("practice", { one: ["ada"], other: ["bo"] });
  let slips = [];
  await eventually("only one side has slipped", async () => {
    await step(1);
    slips = (await server.call("GET", "/w/entities/ada/why")).bouts[0].decisions.map(({ slip }) => slip);
    return slips[0] !== slips[1];
  });
  await go("people/ada");
  await page
    .getByRole("group", { name: `Decision of ${slips[0] ? "ada" : "bo"}` })
    .getByText("a slip")
    .waitFor();
  assert.equal(await page.getByText("a slip").count(), 1);
});

test("every new section begins with a text that can be published", async (t) => {
  const { server, page, go } = await open(t, "entities: [{id: ada}]");
  const sections = "decks templates lines translations ground shapes senses influence_maps contests fuzzy";
  for (const section of sections.split(" ")) {
    const name = section === "translations" ? "de" : `my_${section}`;
    await go(`content/${name}?in=${section}`);
    await page.getByRole("heading", { name, exact: true }).waitFor();
    await publish(page);
    assert.deepEqual((await server.call("GET", "/w/outline")).sections[section], [name]);
  }
});

test("a position is tried against the published contest", async (t) => {
  const { page, go } = await open(t);
  await go("content/sticks?in=contests");
  const bench = page.getByRole("region", { name: "Try a position" });
  await bench.getByText("Publish it to try it here.").waitFor();
  await publish(page);
  await bench.getByText(/^adachoosestake\(2\)proved$/).waitFor();
  await bench.getByLabel("sticks").fill("7");
  await press(page, "second moves");
  await bench.getByText(/^bochoosestake\(3\)proved$/).waitFor();
  assert.deepEqual(await bench.locator(".worth").allTextContents(), ["-1", "+1", "+1"]);

  await paste(page, (await textOf(page)).replace("[1, 2, 3]", "[1, 2]"));
  await bench.getByText("Your edits count here once you publish them.").waitFor();
  await publish(page);
  await bench.getByText(/^bochoosestake\(1\)proved$/).waitFor();
  await bench.getByLabel("sticks").fill("many");
  await press(page, "Find the move");
  await bench.locator(".error:not(:empty)").waitFor();
  assert.equal(await bench.locator(".decision").count(), 0);

  await go("content/sparring?in=contests");
  await bench.getByLabel("health of first").fill("2");
  await press(page, "Find the move");
  await bench.getByText("Give health for both sides, or for neither.").waitFor();
  await bench.getByLabel("health of second").fill("6");
  await bench.getByLabel("breath of first").fill("0");
  await press(page, "Find the move");
  await eventually("she cannot swing", async () => (await bench.locator(".moves li").count()) === 2);
});

test("a fuzzy function's result follows its sliders, and outlives the loss of an input", async (t) => {
  const { server, page, go } = await open(t);
  await go("content/nerve?in=fuzzy");
  await publish(page);
  await page.getByRole("slider", { name: "health" }).fill("3");
  await page.getByRole("slider", { name: "gap" }).fill("5");
  const { value } = await server.call("POST", "/w/fuzzy/nerve/samples", { inputs: { health: 3, gap: 5 } });
  await page.getByText(`nerve(3, 5) = ${Number(value.toFixed(2))}`).waitFor();
  await page.getByText("low 50%").waitFor();
  assert.equal(await page.locator(".fuzzy .set").count(), 6);
  await paste(page, "inputs: {gap: {far: [0, 9, 9]}}\noutput: {bold: [0, 1, 2]}\nrules: [{if: gap.far, then: bold}]");
  await publish(page);
  await page.getByText("nerve(5) = 1").waitFor();
});

test("a preview shows who would be made, and the scene starts with them", async (t) => {
  const { server, page, go } = await open(t);
  await go("situations/hold_up");
  const made = page.getByRole("region", { name: "Who would be made" });
  await made.getByText("rook_2 hates bruin").waitFor();
  assert.equal(await page.getByRole("link", { name: "rook_1" }).count(), 0);
  await press(page, "Start this scene");
  await page.waitForURL(/map\?scene=/);
  assert.equal(await page.getByText("no longer free").count(), 0);
  assert.deepEqual((await server.call("GET", "/w/scenes")).scenes[0].roles.gang, ["rook_1", "rook_2"]);
});

test("a rehearsal shows contests and what lost out to what", async (t) => {
  const { server, page, go, post } = await open(t);
  await post(`situations:
  match: {extends: practice, start: auto, weight: 9, cooldown: 10m, roles: {one: {tags: [bear]}}}
  nap: {roles: {who: {tags: [bear]}}, cooldown: 10m, phases: [{name: doze, play: {who: {wait: 1m}}}]}`);
  const { contests, situations } = await server.call("POST", "/w/rehearsals", { for: "2m", seeds: 1 });
  await go("world");
  await page.getByLabel("For", { exact: true }).fill("2m");
  await press(page, "Rehearse");
  const row = (hasText) => page.getByRole("group", { name: "Contest sparring" }).locator("li", { hasText });
  for (const [ending, count] of Object.entries({ "side 0 won": "1", "side 1 won": "0", drawn: "0" }))
    assert.equal(await row(ending).locator("small").textContent(), count, ending);
  const { moves } = contests[0];
  const share = moves.swing / Object.values(moves).reduce((sum, count) => sum + count);
  assert.equal(await row("swing").locator("b").textContent(), `${Math.round(100 * share)}%`);
  await page.getByText(`Lost out to match (${situations.find(({ name }) => name === "nap").lost_to.match})`).waitFor();
});

test("each named run of a plot has its own page and its own steps", async (t) => {
  const { page, go, step } = await open(
    t,
    `entities: [{id: mara}, {id: gil}]
situations:
  talk: {start: manual, roles: {who: {}}, phases: [{name: tell, play: {who: {wait: 1h}}}]}
plots:
  case:
    params: [witness]
    runs: {mill: {witness: mara}, forge: {witness: gil}}
    atoms: {proof: {}}
    rules:
      testify: {gives: proof, effort: 1, request: {situation: talk, pin: {who: witness}}}
    endings: {solved: {needs: proof, desire: 10}}`,
  );
  await step(60);
  await go("plots");
  for (const [run, witness] of [
    ["mill", "mara"],
    ["forge", "gil"],
  ]) {
    await page.getByRole("link", { name: run }).click();
    await page.getByRole("heading", { name: `case · ${run}` }).waitFor();
    assert.match(page.url(), new RegExp(`run=${run}$`));
    assert.match(await page.locator(".panel").textContent(), new RegExp(witness));
    assert.equal(await page.getByRole("region", { name: "Steps taken" }).locator("li").count(), 1);
  }
});
