// Finding somebody on the map, and pages on a small screen.

import assert from "node:assert/strict";
import { test } from "node:test";

import { VILLAGE, browse, eventually, press, serve, serveWorld } from "./support.js";

test("the map prefers an exact name, offers the others, and follows who was found", async (t) => {
  const people =
    "entities: [{id: joanna, pos: [500, 0]}, {id: Ann, pos: [0, 0], held: true}, {id: annabel, pos: [0, 500]}]";
  const server = await serveWorld(t, people, ["--clock", "1"]);
  const page = await browse(t);
  await page.goto(server.url);
  await page.getByRole("button", { name: "held 1" }).waitFor();
  await page.getByLabel("Find on the map").fill("ann");
  await page.keyboard.press("Enter");
  const card = page.getByRole("region", { name: "NPC" });
  await card.getByRole("link", { name: "Ann", exact: true }).waitFor();
  assert.deepEqual(await page.getByRole("group", { name: "Other matches" }).getByRole("button").allTextContents(), [
    "annabel",
    "joanna",
  ]);

  // Once she is no longer held her dot has another colour, so it cannot be taken for the one before she moved.
  await server.call("POST", "/w/changes", { changes: [{ kind: "update", id: "Ann", pos: [-900, -900], held: false }] });
  const isIdleInTheMiddle = (canvas) => {
    canvas.style.color = "var(--idle)";
    const [red, green, blue] = canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data;
    return getComputedStyle(canvas).color === `rgb(${red}, ${green}, ${blue})`;
  };
  await eventually("she is in the middle again", () => page.locator("canvas").evaluate(isIdleInTheMiddle));
  await press(page, "joanna");
  await card.getByRole("link", { name: "joanna" }).waitFor();
});

/** The words of ordinary length that run over two lines. */
function brokenWords() {
  const [texts, broken] = [document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), []];
  while (texts.nextNode()) {
    for (const { 0: word, index } of texts.currentNode.data.matchAll(/[\p{L}\p{N}_%]{2,}/gu)) {
      const range = new Range();
      range.setStart(texts.currentNode, index);
      range.setEnd(texts.currentNode, index + word.length);
      if (new Set([...range.getClientRects()].map(({ top }) => Math.round(top))).size > 1) broken.push(word);
    }
  }
  return broken;
}

test("at 1,280 and 1,200 pixels the bar has the day on one row, and no word breaks", async (t) => {
  const server = await serve(t, ["--load", VILLAGE, "--clock", "1"]);
  await server.call("POST", "/village/step", { dt: "30m" });
  const page = await browse(t);
  const views = {
    map: ".events",
    "timeline/s1": ".panel .facts",
    "people/ada": ".options",
    "people/greta": ".options",
    "situations/pub_brawl": ".funnel",
    plots: "ol.plan",
    world: ".drop",
  };
  for (const [view, part] of Object.entries(views)) {
    await page.goto("about:blank");
    await page.goto(`${server.url}/#/village/${view}`);
    await page.locator(part).first().waitFor();
    await page.locator("details").evaluateAll((all) => all.forEach((one) => (one.open = true)));
    for (const width of [1280, 1200]) {
      await page.setViewportSize({ width, height: 800 });
      assert.deepEqual(await page.evaluate(brokenWords), [], `${view} at ${width}`);
      assert.ok(await page.getByRole("group", { name: "Clock" }).getByText("Mon, day 0").isVisible());
      assert.ok((await page.locator("header.top").boundingBox()).height < 60, `${view} at ${width}`);
    }
  }
});
