// Names that look like markup, tokens, and a server that goes away.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { VILLAGE, browse, callboard, scratch, serve } from "./support.js";

const NAME = "<img src=x onerror=alert(1)>";
const NAMES = fileURLToPath(new URL("names.yaml", import.meta.url));

/** @param {import("playwright-core").Page} page @param {string[]} places Selectors of what must show the name. */
async function assertStaysText(page, places) {
  for (const place of places) await page.locator(place, { hasText: NAME }).first().waitFor({ state: "attached" });
  assert.equal(await page.locator("img[src=x], [onerror], body script").count(), 0);
}

test("a name that looks like markup stays text in every view", async (t) => {
  const server = await serve(t, ["--load", NAMES, "--world", NAME]);
  await server.call("POST", `/${encodeURIComponent(NAME)}/step`, { dt: 1800 });
  const page = await browse(t);
  const item = encodeURIComponent(NAME);
  const views = {
    [`map/${item}`]: ["select.world", ".panel h3", ".item", ".events"],
    "map?scene=s2": [".facts .chip"],
    "timeline/s1": [".lane", ".log .events", ".panel .chip"],
    [`people/${item}`]: [".item", "h1", ".block", ".tree", ".facts", ".star"],
    [`situations/${item}`]: [".item", "h1", ".cm-content", ".cards"],
    "situations/never": [".cards .card", ".facts .chip"],
    [`content/${item}?in=entities`]: [".item", "h1", ".cm-content"],
    world: ["h1"],
    plots: ["h1", "ol.plan", ".facts .chip"],
    [`people/${item}${item}`]: [".blank"],
  };
  for (const [view, places] of Object.entries(views)) {
    await page.goto("about:blank");
    await page.goto(`${server.url}/#/${item}/${view}`);
    await assertStaysText(page, places);
  }

  // An id with a slash, a question mark, a hash and a per cent sign leads to its own page.
  await page.goto(`${server.url}/#/${item}/people/${item}`);
  await page.getByRole("region", { name: "Beliefs" }).getByRole("link").click();
  await page.getByRole("heading", { name: "</title><script>alert(2)</script>/?#%" }).waitFor();
  await assertStaysText(page, [".star"]);
});

test("it stays text in the HTML report too", async (t) => {
  const report = join(scratch(t), "report.html");
  callboard("simulate", NAMES, "--for", "6h", "--html", report);
  const page = await browse(t);
  await page.goto(pathToFileURL(report).href);
  await assertStaysText(page, ["body"]);
});

test("a token is asked for, bounds what can be pressed, and stays out of addresses", async (t) => {
  const database = join(scratch(t), "tokens.db");
  const [reader, designer] = ["read-only", "designer"].map(
    (scope) => /cb_\w+/.exec(callboard("token", "create", scope, "--scope", scope, "--new-db", "--db", database))[0],
  );
  const server = await serve(t, ["--load", VILLAGE], database);
  const page = await browse(t);
  const asked = [];
  page.on("request", (request) => asked.push(request.url()));
  const signIn = async (token) => {
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
  };
  await page.goto(`${server.url}/#/village/situations/new`);
  await signIn("cb_wrong");
  await page.getByText("That token is unknown").waitFor();

  await signIn(reader);
  await page.getByRole("heading", { name: /^It can/ }).waitFor();
  assert.ok(await page.getByRole("button", { name: "Publish" }).isDisabled());
  assert.ok(await page.getByRole("button", { name: "Run the clock" }).isDisabled());

  await page.getByRole("button", { name: "Sign out" }).click();
  await signIn(designer);
  await page.getByRole("button", { name: "Publish" }).click();
  await page.getByText("published", { exact: true }).waitFor();
  assert.deepEqual(
    asked.filter((url) => !url.startsWith(server.url) || url.includes("cb_")),
    [],
  );

  callboard("token", "revoke", "designer", "--db", database);
  await page.getByText("That token is unknown").waitFor();
});

test("a 307 leads to the console of the node that owns the world", async (t) => {
  const [other, owner] = await Promise.all([serve(t, []), serve(t, ["--load", VILLAGE])]);
  const page = await browse(t);
  // A fleet needs PostgreSQL, so the first node's answers are played here. The API's own tests have the real thing.
  await page.route(`${other.url}/v1/worlds/village/**`, (route) => {
    const location = route.request().url().replace(other.url, owner.url);
    return route.fulfill(
      location.endsWith("/owner") ? { json: { url: owner.url } } : { status: 307, headers: { location } },
    );
  });
  await page.goto(`${other.url}/#/village/people/ada`, { waitUntil: "commit" });
  await page.getByRole("heading", { name: "ada" }).waitFor();
  assert.equal(page.url(), `${owner.url}/#/village/people/ada`);
});

test("an empty server says what to do, and a lost one says so", async (t) => {
  const server = await serve(t, []);
  const page = await browse(t);
  await page.goto(server.url);
  await page.getByRole("heading", { name: "No worlds yet" }).waitFor();
  await server.call("POST", "", { id: "void" });
  await page.getByText("This world is empty.").waitFor();
  const emptiness = { 2: "No scene from", 3: "Nobody here", 5: "No plots", 4: "or write one" };
  for (const [key, words] of Object.entries(emptiness)) {
    await page.keyboard.press(key);
    await page.getByText(words).waitFor();
  }
  await server.stop();
  await page.getByRole("alert").getByText("The server does not answer.").waitFor();
});

test("a token for a world that is not there can sign out, or make it", async (t) => {
  const database = join(scratch(t), "tokens.db");
  const flags = ["--scope", "designer", "--world", "gone", "--new-db", "--db", database];
  const [token] = /cb_\w+/.exec(callboard("token", "create", "mine", ...flags));
  const server = await serve(t, [], database);
  const page = await browse(t);
  for (const [address, way] of [
    ["#/other/map", "Sign out"],
    ["", "Sign out"],
    ["#/gone/map", "Make the world"],
  ]) {
    await page.goto("about:blank");
    await page.goto(`${server.url}/${address}`);
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: way }).click();
    await (way === "Sign out" ? page.getByRole("heading", { name: "Sign in" }) : page.locator("canvas")).waitFor();
  }
});
