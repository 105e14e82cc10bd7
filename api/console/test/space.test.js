// What the map draws of space.

import assert from "node:assert/strict";
import { test } from "node:test";

import { open } from "./arena.js";
import { eventually, pixelsOf } from "./support.js";

/** Keeps the rounded boxes and the texts of the map's latest frame, and counts walls drawn. */
function spyOnCanvas() {
  const spy = (type, name, see) => {
    const real = type.prototype[name];
    type.prototype[name] = function (...args) {
      see(args);
      return real.apply(this, args);
    };
  };
  const seen = (window.seen = { boxes: [], texts: [], walls: 0, frames: 0 });
  spy(CanvasRenderingContext2D, "setTransform", () => Object.assign(seen, { boxes: [], texts: [] }).frames++);
  spy(CanvasRenderingContext2D, "roundRect", (box) => seen.boxes.push(box));
  spy(CanvasRenderingContext2D, "fillText", ([text]) => seen.texts.push(text));
  spy(OffscreenCanvasRenderingContext2D, "fillRect", () => seen.walls++);
}

test("the map draws the ground, marks, the dead and speech, and follows a change of walls", async (t) => {
  const { page, go, start, step, post } = await open(t);
  await page.addInitScript(spyOnCanvas);
  await go("map");
  await eventually("walls are drawn", async () => (await pixelsOf(page, "wall")) > 5000);
  assert.ok((await pixelsOf(page, "road")) > 1000);
  for (const absent of ["mark", "dead", "bubble"]) assert.ok((await pixelsOf(page, absent)) < 3, absent);

  await start("chat", { host: ["cy"], guests: ["di", "<i>ed"] });
  await step(20, { kind: "update", id: "flo", dead: true });
  await page.getByRole("button", { name: "dead 1" }).waitFor();
  await eventually("all three speak", () => page.evaluate(() => window.seen.boxes.length === 3));
  const { boxes, texts } = await page.evaluate(() => window.seen);
  assert.equal(texts.filter((text) => text.startsWith("<img src=x")).length, 3);
  for (const [index, [x, y, width, height]] of boxes.entries())
    for (const [left, top, across, down] of boxes.slice(0, index))
      assert.ok(x >= left + across || left >= x + width || y >= top + down || top >= y + height, "bubbles overlap");
  for (const present of ["mark", "dead"]) assert.ok((await pixelsOf(page, present)) >= 3, present);

  await page.getByLabel("Influence map").selectOption("menace");
  await page
    .locator(".influence")
    .getByText(/^0(1\.9\d|2)$/)
    .waitFor();
  // The bear is in the top right quarter.
  const warmQuarters = (canvas) =>
    [0, 1, 2, 3].map((quarter) => {
      const [width, height] = [canvas.width / 2, canvas.height / 2];
      const { data } = canvas
        .getContext("2d")
        .getImageData((quarter % 2) * width, (quarter >> 1) * height, width, height);
      return data.filter((red, at) => at % 4 === 0 && red - data[at + 2] > 80).length > 2000;
    });
  await eventually(
    "the bear's corner is tinted",
    async () => String(await page.locator("canvas").evaluate(warmQuarters)) === "false,true,false,false",
  );

  const before = await pixelsOf(page, "wall");
  await post("ground: {yard: {walls: [[[-14, 8], [-13, 8], [-13, 9], [-14, 9]]]}}");
  await eventually("the walls shrink", async () => (await pixelsOf(page, "wall")) < before / 4);
});

test("a place is picked by its shape, and a dot points the way that it faces", async (t) => {
  const { page, go, step } = await open(
    t,
    `shapes: {strip: {box: [40, 2]}}
entities: [{id: hall, kind: place, pos: [0, 0], shape: strip}, {id: ada, pos: [0, 0], facing: 90, held: true}]`,
  );
  await go("map");
  await page.getByRole("button", { name: "held 1" }).waitFor();
  const canvas = page.locator("canvas");
  const isHeld = (down) =>
    canvas.evaluate((canvas, down) => {
      const [red, , blue] = canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2 + down, 1, 1).data;
      return red - blue > 100;
    }, down);
  await eventually("she points up", async () => (await isHeld(-10)) && !(await isHeld(9)));
  await step(0, { kind: "update", id: "ada", facing: 270 });
  await eventually("she points down", async () => (await isHeld(9)) && !(await isHeld(-10)));

  const { width, height } = await canvas.boundingBox();
  await canvas.click({ position: { x: width / 2 + 40, y: height / 2 } });
  await page.waitForURL(/map\/hall$/);
  await canvas.click({ position: { x: width / 2, y: height / 2 - 45 } });
  await page.waitForURL(/map$/);
});

test("tens of thousands of walls are not drawn again for each frame, nor for a short pan", async (t) => {
  const grid = Array.from({ length: 400 }, (_, row) => (row % 2 ? ".." : "#.").repeat(200));
  const entities = Array.from({ length: 4000 }, (_, n) => ({
    id: `n${n}`,
    pos: [(n * 37) % 400, n / 10],
    facing: n % 360,
  }));
  const { page, go } = await open(t, JSON.stringify({ ground: { maze: { grid } }, entities }));
  await page.addInitScript(spyOnCanvas);
  await go("map");
  await eventually("the walls are drawn", () => page.evaluate(() => window.seen.walls >= 40_000));
  const { walls, frames } = await page.evaluate(() => window.seen);
  await page.locator("canvas").press("ArrowLeft");
  await eventually("more frames are drawn", () => page.evaluate((then) => window.seen.frames > then + 4, frames));
  assert.equal(await page.evaluate(() => window.seen.walls), walls);
  await page.locator("canvas").press("-");
  await eventually("a zoom that has ended is drawn sharp", () =>
    page.evaluate((then) => window.seen.walls > then, walls),
  );
});
