// The console's arithmetic, which needs no browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import { parse } from "yaml";

import { DAY, HOUR, duration, moment, number } from "../src/base/format.js";
import { matches } from "../src/base/search.js";
import { scan } from "../src/editor/keys.js";
import { toYaml } from "../src/editor/yaml.js";
import { Camera } from "../src/map/camera.js";
import { hull } from "../src/map/hull.js";
import { stretches } from "../src/npc/day.js";
import { lacking } from "../src/plot/layout.js";

test("a stored spec is written as a designer would write it", () => {
  const spec = {
    roles: { pub: { kind: "place", tags: ["pub"] }, a: { where: ['linked(a, "rival", b)', "a.x > 1"] }, b: {} },
    phases: [{ name: "one", play: { a: { do: 'say(b, "Look: #1")' } } }],
  };
  const text = `roles:
  pub: {kind: place, tags: [pub]}
  a:
    where:
      - linked(a, "rival", b)
      - a.x > 1
  b: {}
phases:
  - name: one
    play:
      a:
        do: 'say(b, "Look: #1")'
`;
  assert.equal(toYaml(spec), text);
});

test("whatever a spec holds, its YAML reads back the same", () => {
  const pieces = [
    ..."\"'\\#:-?,[]{}&*!|>%@`~ \t\n\r\0\u0085\u2028\ufeffé😀a0.",
    "no",
    "null",
    "1e3",
    "0x1f",
    "08:00",
    "<<",
    "---",
    "...",
  ];
  let seed = 1;
  /** @param {number} count */
  const below = (count) => (seed = (seed * 48271) % 0x7fffffff) % count;
  const text = () => Array.from({ length: below(4) }, () => pieces[below(pieces.length)]).join("");
  /** @param {number} depth @returns {unknown} */
  const any = (depth) => {
    const items = () => Array.from({ length: below(4) }, () => any(depth - 1));
    const makers = [
      text,
      text,
      () => [null, true, -1.5, 1e21][below(4)],
      items,
      () => Object.fromEntries(items().map((item) => [text(), item])),
    ];
    return makers[below(depth > 0 ? 5 : 3)]();
  };
  for (let round = 0; round < 3000; round++) {
    const spec = { [text()]: any(4) };
    assert.deepEqual(parse(toYaml(spec)), spec, toYaml(spec));
  }
});

test("the keys that are open at the end of a half-typed text", () => {
  const cases = [
    ["roles:\n  a:\n\n# Who?\n    ", ["roles", "a"], true],
    ["roles:\n  a: {}\n", [], true],
    ["roles: {a: {tags: [x, y], ", ["roles", "a"], true],
    ["roles: {a: {where: dist(a, ", ["roles", "a", "where"], false],
    ["phases:\n- name: p\n  play: {a: {do: 'say(\"a: {\")'}, b: {", ["phases", "play", "b"], true],
    ["phases:\n  - {name: p\n  - ", ["phases"], true],
  ];
  for (const [text, path, mayBeKey] of cases) {
    const found = scan(text);
    assert.deepEqual([found.path, found.mayBeKey], [path, mayBeKey], text);
  }
});

test("a search puts the very name first, and then those that begin with it", () => {
  const found = matches(["joanna", "annabel", "bo", "Ann", "ann"], "ann", (name) => name);
  assert.deepEqual(found, ["ann", "Ann", "annabel", "joanna"]);
});

test("times and numbers", () => {
  assert.equal(moment(8 * DAY + 9 * HOUR + 359.9), "Tue, day 8, 09:05");
  assert.deepEqual([0, 59.6, 3605, DAY + HOUR + 60].map(duration), ["0s", "1m", "1h", "1d 1h"]);
  assert.deepEqual([12345.678, 0.00123, -0].map(number), ["12,345.68", "0.0012", "0"]);
});

test("an entry that wraps midnight shows on the day after the one that it names", () => {
  const entry = { from: 22 * HOUR, to: 30 * HOUR, days: ["sun"] };
  assert.deepEqual(stretches(entry, 6 * DAY), [[22 * HOUR, DAY]]);
  assert.deepEqual(stretches(entry, 0), [[0, 6 * HOUR]]);
  assert.deepEqual(stretches(entry, DAY), []);
});

test("a hull keeps only the corners", () => {
  const corners = [
    [0, 0],
    [2, 0],
    [2, 2],
    [0, 2],
  ];
  assert.deepEqual(hull([[1, 1], [1, 0], ...corners, [2, 2]]), corners);
  assert.deepEqual(
    hull([
      [0, 0],
      [2, 2],
      [1, 1],
    ]),
    [
      [0, 0],
      [2, 2],
    ],
  );
});

test("zooming keeps the point under the pointer where it is", () => {
  const camera = Object.assign(new Camera(), { width: 800, height: 600 });
  camera.zoom(4, camera.screenX(100), camera.screenY(-50));
  assert.deepEqual([camera.screenX(100), camera.screenY(-50), camera.screenX(101)], [500, 350, 504]);
});

test("an atom held twice counts twice", () => {
  assert.deepEqual(lacking(["coin", "coin", "key"], ["coin"]), ["coin", "key"]);
});
