// The text box, and two tabs at one item.

import assert from "node:assert/strict";
import { test } from "node:test";

import { browse, eventually, paste, press, publish, serveWorld, textOf } from "./support.js";

const NAP = "# A nap.\nstart: manual\nroles:\n  sleeper: {} # anybody\nphases: [{play: {sleeper: {wait: 1h}}}]\n";
const TOWN = `attributes: {coin: {type: number}}
link_types: {friend: {}}
actions: {snore: {params: [at]}}
entities: [{id: ada, tags: [guard]}]
tasks: {rest: {run: {do: snore(self)}}}
situations:
  nap:
${NAP.replace(/^(?=.)/gm, "    ")}`;

/** Two tabs of one browser, each with the editor open on the same situation. @param {import("node:test").TestContext} t */
async function twoTabs(t) {
  const server = await serveWorld(t, TOWN, ["--clock", "60"]);
  const first = await browse(t);
  const tabs = [first, await first.context().newPage()];
  for (const tab of tabs) {
    await tab.goto(`${server.url}/#/w/situations/nap`);
    assert.equal(await textOf(tab), NAP);
  }
  return { server, tabs, stored: async () => (await server.call("GET", "/w/items/situations/nap")).text };
}

test("the second tab to publish is refused, and sees both versions side by side", async (t) => {
  const { tabs, stored } = await twoTabs(t);
  const [theirs, mine] = [NAP.replace("1h", "2h"), NAP.replace("# A nap.", "# A doze.")];
  await paste(tabs[0], theirs);
  await paste(tabs[1], mine);
  await publish(tabs[0]);
  await press(tabs[1], "Publish");
  await tabs[1].getByText("so yours is not published").waitFor();
  assert.deepEqual(
    [await stored(), await textOf(tabs[1], "Their version"), await textOf(tabs[1])],
    [theirs, theirs, mine],
  );
  assert.equal(await tabs[1].locator(".has-difference").count(), 4);

  await press(tabs[1], "Publish mine over theirs");
  await eventually("the first tab follows", async () => (await textOf(tabs[0])) === mine);
  assert.equal(await stored(), mine);
});

test("each tab keeps its own draft, and a closed tab's can be opened", async (t) => {
  const { tabs } = await twoTabs(t);
  const drafts = tabs.map((_, index) => `${NAP}# Tab ${index}\n`);
  for (const [index, tab] of tabs.entries()) await paste(tab, drafts[index]);
  for (const [index, tab] of tabs.entries()) {
    await tab.reload();
    assert.equal(await textOf(tab), drafts[index]);
  }
  await tabs[0].close();
  await publish(tabs[1]);
  await press(tabs[1], "Open that draft");
  assert.equal(await textOf(tabs[1]), drafts[0]);
  await tabs[1].getByText("Somebody else has changed this since you began.").waitFor();
});

test("a spec that somebody else deletes stays in the editor, and says so", async (t) => {
  const { tabs, stored } = await twoTabs(t);
  await press(tabs[0], "Delete");
  await tabs[1].getByText("Somebody else has deleted this.").waitFor();
  await tabs[1].reload();
  assert.equal(await textOf(tabs[1]), NAP);
  await press(tabs[1], "Publish it again");
  await tabs[1].getByText("published", { exact: true }).waitFor();
  assert.equal(await stored(), NAP);
});

test("a refused deletion says who uses the thing", async (t) => {
  const server = await serveWorld(t, TOWN);
  const page = await browse(t);
  await page.goto(`${server.url}/#/w/content/snore?in=actions`);
  await press(page, "Delete");
  await page.getByText("snore cannot be deleted, since it is used by rest in tasks").waitFor();
});

test("keys, roles, attributes, tags, link types, actions and functions are completed", async (t) => {
  const server = await serveWorld(t, TOWN);
  const page = await browse(t);
  await page.goto(`${server.url}/#/w/situations/new`);
  const role = "roles:\n  sleeper:\n    ";
  const cases = [
    ["cool", "cooldown: "],
    [`${role}on_l`, "on_loss: "],
    [`${role}on_loss: rec`, "recast"],
    [`${role}tags: [gua`, "guard"],
    [`${role}where: slee`, "sleeper"],
    [`${role}where: sleeper.coi`, "coin"],
    [`${role}where: has_t`, "has_tag("],
    [`${role}where: has_tag(sleeper, "gua`, "guard"],
    [`${role}where: linked(entity("ada"), "fri`, "friend"],
    ["roles: {sleeper: {}}\nphases: [{play: {sle", "sleeper: "],
    ["roles: {sleeper: {}}\nphases: [{play: {sleeper: {do: sno", "snore("],
    ["tasks:\n  t:\n    run: {sequ", "sequence: "],
  ];
  for (const [typed, word] of cases) {
    await paste(page, typed.slice(0, -1));
    await page.keyboard.type(typed.at(-1));
    await page.locator(".cm-tooltip-autocomplete [aria-selected]", { hasText: word.replace(/\W+$/, "") }).click();
    assert.equal(await textOf(page), typed.replace(/\w+$/, word));
  }
});

test("indenting a whole spec is one change, which one undo takes back", async (t) => {
  const server = await serveWorld(t, TOWN);
  const page = await browse(t);
  await page.goto(`${server.url}/#/w/situations/nap`);
  await page.getByLabel("Text, as YAML").press("ControlOrMeta+a");
  await page.evaluate(() => {
    const { setItem } = Storage.prototype;
    globalThis.saves = 0;
    Storage.prototype.setItem = function (...args) {
      globalThis.saves++;
      setItem.apply(this, args);
    };
  });
  await page.keyboard.press("Tab");
  assert.deepEqual([await textOf(page), await page.evaluate("saves")], [NAP.replace(/^/gm, "  ").trimEnd() + "\n", 1]);
  await page.keyboard.press("ControlOrMeta+z");
  assert.equal(await textOf(page), NAP);
});
