// The console never claims what is not so.

import assert from "node:assert/strict";
import { test } from "node:test";

import { browse, eventually, paste, press, serveWorld, textOf } from "./support.js";

const TOWN = `attributes: {coin: {type: number}}
link_types: {spouse: {symmetric: true, exclusive: true}}
entities: [{id: ada, tags: [guard], pos: [0, 0], attrs: {coin: 1}}, {id: bo, pos: [1, 0]}, {id: cy, pos: [2, 0]}]
links: [{from: ada, type: spouse, to: bo, weight: 0.5}]`;
const RICH = "start: manual\nroles:\n  rich: {tags: [guard], where: rich.coin > 5}\n";

/** @param {import("playwright-core").Page} page @param {string} name */
const verdict = (page, name) => page.getByRole("heading", { name }).waitFor();

test("the timeline shows scenes from before the latest thousand, and says where history ends", async (t) => {
  const situations =
    "situations: {dawn: {limit: 1, roles: {a: {tags: [guard]}}}, blink: {every: 30s, cooldown: 0, roles: {a: {where: a.id == 'bo'}}}}";
  const server = await serveWorld(t, `${TOWN}\n${situations}`);
  await server.call("POST", "/w/step", { dt: "10h" });
  const page = await browse(t);
  await page.goto(`${server.url}/#/w/timeline?span=86400`);
  await press(page, "Show earlier scenes");
  await page.locator(".lane", { hasText: "dawn" }).waitFor();

  await page.getByLabel("Filter by any name").fill("ADA");
  await page.locator(".lane", { hasText: "blink" }).waitFor({ state: "detached" });
  await page.locator(".tracks a").click();
  await page
    .getByRole("region", { name: /^Scene s/ })
    .getByRole("link", { name: "ada" })
    .click();
  await verdict(page, "ada");
  await page.goBack();
  assert.equal(await page.getByLabel("Filter by any name").inputValue(), "ADA");

  await server.call("POST", "/w/content", { settings: { event_retention: 100 } });
  await server.call("POST", "/w/step", { dt: "1m" });
  const chart = page.getByRole("group", { name: "Scenes" });
  await chart.getByText("History begins at Mon, day 0, 09:36").waitFor();
  await chart.getByText("No such scene from Mon, day 0, 09:36").waitFor();
});

test("after a repair the verdict follows the world under a resting pointer, and the repair can be undone", async (t) => {
  const server = await serveWorld(t, TOWN, ["--clock", "60"]);
  const page = await browse(t);
  await page.goto(`${server.url}/#/w/situations/new`);
  await paste(page, RICH);
  await page.getByRole("button", { name: /^Apply: if ada's coin/ }).click();
  await verdict(page, "It can be cast");
  await page.getByRole("region", { name: "Cast" }).hover();
  await server.call("POST", "/w/changes", { changes: [{ kind: "update", id: "ada", held: true }] });
  await verdict(page, "It cannot start now");
  await press(page, "Undo");
  await verdict(page, "It cannot be cast");
  assert.equal((await server.call("GET", "/w/entities/ada")).attrs.coin, 1);

  const links = await server.call("GET", "/w/links");
  await paste(page, "roles:\n  a: {where: a.id == 'bo'}\n  b: {where: [b.id == 'cy', 'linked(a, \"spouse\", b)']}\n");
  await page.getByRole("button", { name: /^Apply: if \w+ were linked/ }).click();
  await verdict(page, "It can be cast");
  await press(page, "Undo");
  await verdict(page, "It cannot be cast");
  assert.deepEqual(await server.call("GET", "/w/links"), links);
});

test("a repair is tried on a fork, and none is offered for a misspelling", async (t) => {
  const server = await serveWorld(t, TOWN, ["--clock", "60"]);
  const page = await browse(t);
  await page.goto(`${server.url}/#/w/situations/new`);
  await paste(page, "roles: {a: {tags: [gaurd]}}");
  await page.getByText("A name looks misspelt.").waitFor();
  await page.getByText("did you mean guard?").waitFor();
  assert.equal(await page.getByRole("button", { name: /^Apply/ }).count(), 0);

  await paste(page, RICH);
  await page.getByRole("button", { name: "Try on a fork" }).first().click();
  await page.waitForURL(/#\/w-trial-1\/situations\/new/);
  await verdict(page, "It can be cast");
  assert.equal(await textOf(page), RICH);
  assert.equal((await server.call("GET", "/w/entities/ada")).attrs.coin, 1);
});

test("a start that is refused because people sleep says so, and publishes nothing", async (t) => {
  const night = `entities: [{id: ada, schedules: [night]}]
tasks: {sleep: {run: {wait: 1h}}}
schedules: {night: {entries: [{from: "00:00", to: "24:00", tasks: [sleep], interruptible: false}]}}`;
  const server = await serveWorld(t, night, ["--clock", "60"]);
  const page = await browse(t);
  await page.goto(`${server.url}/#/w/situations/new`);
  await paste(page, "roles: {a: {}}");
  await verdict(page, "It cannot start now");
  await press(page, "Pattern alone");
  await press(page, "Start this scene");
  assert.match(await page.locator(".toast").textContent(), /^It cannot start now: ada .*night/);
  assert.equal((await server.call("GET", "/w/content")).situations, undefined);
});

test("a stalled server stops the clock's face, skips do not pile up, and a refused speed is not shown", async (t) => {
  const server = await serveWorld(t, TOWN, ["--clock", "1"]);
  const page = await browse(t);
  await page.goto(server.url);
  const [speed, skip] = [page.getByLabel("Speed"), page.getByRole("button", { name: "Skip 8h" })];
  await speed.waitFor();
  const refuse = (route) =>
    route.request().method() === "PUT"
      ? route.fulfill({ status: 503, json: { code: "stopping", detail: "No." } })
      : route.fallback();
  await page.route("**/clock", refuse);
  await speed.selectOption("60");
  await page.locator(".toast").getByText("No.").waitFor();
  assert.equal(await speed.inputValue(), "1");
  await page.unroute("**/clock");

  let skips = 0;
  page.on("request", (request) => (skips += Number(request.url().endsWith("/skip"))));
  const { x, y } = await skip.boundingBox();
  server.process.kill("SIGSTOP");
  for (let count = 0; count < 3; count++) await page.mouse.click(x + 9, y + 9);
  await page.getByRole("group", { name: "Clock" }).getByText("no answer").waitFor();
  await page.getByRole("alert").getByText("The server does not answer.").waitFor();
  assert.ok(await page.getByRole("button", { name: "Pause" }).isDisabled());
  server.process.kill("SIGCONT");
  await eventually("it answers again", () => skip.isEnabled());
  assert.ok(skips <= 1 && (await server.call("GET", "/w/clock")).time < 9 * 3600);
});

test("a digit opens a view after a speed has been chosen", async (t) => {
  const server = await serveWorld(t, TOWN, ["--clock", "1"]);
  const page = await browse(t);
  await page.goto(server.url);
  await page.getByLabel("Speed").focus();
  await page.getByLabel("Speed").selectOption("5");
  await eventually("the speed is set", async () => (await server.call("GET", "/w/clock")).rate === 5);
  await page.keyboard.press("3");
  await verdict(page, "ada");
  assert.equal((await server.call("GET", "/w/clock")).rate, 5);
});

test("a plot shows its condition, its delay, its steps, and why one was set aside", async (t) => {
  const plot = `situations: {gift: {start: manual, roles: {a: {where: a.coin > 5}}}}
plots:
  p:
    when: hour >= 1
    atoms: {given: {}}
    rules: {give: {gives: given, effort: 1, request: {situation: gift, after: 2h}, within: 1h}}
    endings: {done: {needs: given, desire: 5}}`;
  const server = await serveWorld(t, `${TOWN}\n${plot}`);
  const page = await browse(t);
  await page.goto(`${server.url}/#/w/plots`);
  await page.getByRole("region", { name: "Waiting to begin" }).getByText("hour >= 1").waitFor();
  await server.call("POST", "/w/step", { time: "90m" });
  await page.getByText("delayed for 1h 30m more").waitFor();
  assert.equal(await page.getByText("waiting for a cast").count(), 0);
  await server.call("POST", "/w/step", { time: "200m" });
  await page.getByText("waiting for a cast").waitFor();
  await server.call("POST", "/w/step", { time: "241m" });
  await page.getByRole("region", { name: "Set aside after failing" }).getByText("its scene was not cast").waitFor();
  await page.getByRole("region", { name: "Steps taken" }).getByText("Mon, day 0, 01:00").waitFor();
});

test("a schedule entry shows its condition, and whether that holds", async (t) => {
  const day = `attributes: {coin: {type: number}}
entities: [{id: ada, schedules: [day]}]
tasks: {shop: {run: {wait: 1h}}}
schedules: {day: {entries: [{from: "09:00", to: "12:00", tasks: [shop], when: self.coin > 5}]}}`;
  const server = await serveWorld(t, day, ["--clock", "1"]);
  const page = await browse(t);
  await page.goto(`${server.url}/#/w/people/ada`);
  await page.getByText("09:00–12:00 shop only while self.coin > 5 false now").waitFor();
  await server.call("POST", "/w/changes", { changes: [{ kind: "update", id: "ada", attrs: { coin: 6 } }] });
  await page.getByText("holds now").waitFor();
});
