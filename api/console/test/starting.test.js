// From an empty server to a scene of one's own, and a world as a whole.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { browse, callboard, eventually, paste, pixelsOf, press, publish, scratch, serve, textOf } from "./support.js";

const GUIDE = readFileSync(new URL("../../../docs/guide.md", import.meta.url), "utf8");
const EXAMPLES = [...GUIDE.matchAll(/^```yaml\r?\n([^]*?)^```/gm)].map((found) => found[1]);
const [TOWN, ...SITUATIONS] = EXAMPLES.filter((text) => !text.startsWith("scenarios:"));

/** @param {import("playwright-core").Page} page @param {string} name @param {string} kind */
async function fillInWorld(page, name, kind) {
  await page.getByLabel("Name of the world").fill(name);
  await page.getByLabel(kind).check();
}

/** @param {string} name @param {string | Buffer} text */
const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

/** What the browser saves when a button is pressed. @param {import("playwright-core").Page} page @param {string} name */
async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  return readFileSync(await download.path());
}

test("an empty server leads to a scene of one's own, with only the console and its guide", async (t) => {
  const server = await serve(t, ["--clock", "60"]);
  const page = await browse(t);
  await page.goto(server.url);
  await fillInWorld(page, "inn", "An empty world");
  await press(page, "Make the world");
  await page.getByRole("heading", { name: "Open a situation, or write one" }).waitFor();
  await press(page, "Read the guide");
  await page.getByRole("button", { name: "Open in the editor" }).first().click();
  await page.getByRole("region", { name: "It gives" }).getByText("dee").waitFor();
  await press(page, "Publish");

  await page.getByLabel("Name of a new situation").fill("toast");
  await page.keyboard.press("Enter");
  await paste(page, "# Mine.\nroles: {host: {}}\nphases: [{name: cheer, play: {host: {do: cheer()}}}]\n");
  await press(page, "Start this scene");
  const card = page.getByRole("region", { name: "Scene s1" });
  await card.getByText("completed").waitFor();
  await card.getByRole("link", { name: "toast" }).waitFor();
  await eventually("the scene lingers on the map", async () => (await pixelsOf(page, "scene")) > 300);
});

test("each of the guide's situations is pasted as printed and started, with the clock running", async (t) => {
  const server = await serve(t, ["--clock", "60"]);
  const page = await browse(t);
  assert.ok(SITUATIONS.length >= 5);
  for (const [index, text] of SITUATIONS.entries()) {
    // Ann sobers up as the clock runs.
    const texts = [{ text: TOWN.replace(", per_hour: -0.1", "") }];
    await server.call("POST", "", { id: `w${index}`, texts });
    await page.goto(`${server.url}/#/w${index}/situations/${index % 2 ? "hello" : "mine"}`);
    await paste(page, text);
    await page.getByRole("region", { name: "It gives" }).waitFor();
    await press(page, "Start this scene");
    await page.getByRole("region", { name: "Scene s1" }).waitFor();
    const [started] = (await server.call("GET", `/w${index}/events?kind=scene_started`)).events;
    assert.deepEqual([started.situation, started.cause.kind], [/^ {2}(\w+):/m.exec(text)[1], "request"]);
  }
});

test("the starter town is rehearsed, forked, saved and loaded", async (t) => {
  const server = await serve(t, ["--clock", "1"]);
  const page = await browse(t);
  await page.goto(server.url);
  await fillInWorld(page, "town", "The starter town");
  await press(page, "Make the world");
  await page.getByRole("group", { name: "Clock" }).getByText(/^09:/).waitFor();
  await page.getByRole("link", { name: "World" }).click();
  await press(page, "Rehearse");
  assert.match(await page.getByRole("row", { name: /^chat/ }).innerText(), /^chat\s+[1-9]/);

  const save = await downloaded(page, "Save");
  await press(page, "Fork");
  await page.waitForURL(/#\/town-copy\/map/);
  await server.call("POST", "/town-copy/changes", { changes: [{ kind: "remove", id: "ada" }] });
  await page.getByRole("link", { name: "World" }).click();
  await page.getByLabel("A save to load").setInputFiles(file("town.save", save));
  await page.getByText("Loaded town.save").waitFor();
  assert.equal((await server.call("GET", "/town-copy/entities/ada")).id, "ada");

  const exported = join(scratch(t), "town.yaml");
  writeFileSync(exported, await downloaded(page, "Download the content"));
  assert.match(callboard("check", exported), /0 errors, 0 warnings/);
  assert.match(readFileSync(exported, "utf8"), /# the richest friend[^]*id: eli[^]*from: di, type: friend/);
  await press(page, "Delete this world");
  await page.waitForURL(/#\/town\/map/);
});

test("a world is made from dropped spreadsheets, whole or not at all", async (t) => {
  const server = await serve(t, []);
  const page = await browse(t);
  await page.goto(server.url);
  await fillInWorld(page, "cast", "Files and spreadsheets");
  const people = "\ufeffid\tx\ty\tMax HP\tJob\tArmed\nZoë\t1\t2\t30\tsmith\tyes\nbo\t3\t4\t12\tcook\tno\n";
  await page.getByLabel("Content files").setInputFiles(file("people.tsv", Buffer.from(people, "utf16le")));
  await page.getByRole("button", { name: "Leave out people.tsv" }).waitFor();
  const dataTransfer = await page.evaluateHandle(() => {
    const dropped = new DataTransfer();
    dropped.items.add(new File(["Source,Target,Type,Id,Label,Weight\nZoë,bo,Undirected,0,,0.5\n"], "edges.csv"));
    return dropped;
  });
  await page.locator(".drop").dispatchEvent("drop", { dataTransfer });
  await page.getByLabel("Link type").fill("friend");
  await press(page, "Make the world");
  await page.getByRole("region", { name: "Diagnostics" }).getByText("there is no attribute called Job").waitFor();
  assert.deepEqual((await server.call("GET", "")).worlds, []);

  await press(page, "Declare them and go on");
  await page.waitForURL(/#\/cast\/map/);
  assert.deepEqual((await server.call("GET", "/cast/entities/Zoë")).attrs, { armed: true, job: "smith", max_hp: 30 });
  assert.deepEqual((await server.call("GET", "/cast/links")).links, [
    { from: "Zoë", type: "friend", to: "bo", weight: 0.5 },
  ]);
});

test("tasks, people and links are edited, and written back to the watched files", async (t) => {
  const folder = join(scratch(t), "town");
  callboard("new", folder);
  const server = await serve(t, ["--load", folder, "--watch", "--clock", "60"]);
  const page = await browse(t);
  await page.goto(`${server.url}/#/town/content`);
  const edits = [
    ["tasks", "stroll", (text) => `# Unhurried.\nweight: 3\n${text}`],
    ["entities", "bo", (text) => text.replace("porter", "carter")],
    ["links", "friend", (text) => text.replace("- {from: di, to: eli}", "- {from: ada, to: eli, weight: 2}")],
  ];
  for (const [section, name, edit] of edits) {
    await page.getByLabel("Section").selectOption(section);
    await page.getByRole("navigation", { name: "Items" }).getByText(name, { exact: true }).click();
    await page.getByRole("heading", { name, exact: true }).waitFor();
    await paste(page, edit(await textOf(page)));
    await publish(page);
  }
  assert.equal((await server.call("GET", "/town/entities/bo")).attrs.job, "carter");
  await page.getByRole("link", { name: "World" }).click();
  await page.getByText("4 edits not in the watched files").waitFor();
  await press(page, "Write to the files");
  await page.getByText("The watched files have every edit.").waitFor();
  const read = (name) => readFileSync(join(folder, name), "utf8");
  assert.match(read("town.yaml"), /\n {2}# Unhurried.\n {2}stroll:\n {4}weight: 3\n/);
  assert.match(read("people.csv"), /\nbo,villager,5,1,townsfolk,1,carter\n/);
  assert.doesNotMatch(read("friends.csv"), /eli/);
  assert.equal(read("console.yaml"), "links:\n  - {from: ada, type: friend, to: eli, weight: 2}\n");
  assert.deepEqual((await server.call("GET", "/town/conflicts")).conflicts, []);
});
