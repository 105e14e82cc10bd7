// A fuzzy function's sets and results, with a slider for each input.

import { axis } from "../base/axis.js";
import { h, patch, svg } from "../base/dom.js";
import { number, percent } from "../base/format.js";
import { swatch } from "../parts/widgets.js";

/** @import { World } from "../server/client.js" */
/** @import { FuzzyReply, FuzzySet } from "callboard-api" */
/** @import { Ask, Bench } from "./bench.js" */
/** @typedef {ReturnType<typeof axis>} Axis */

/** The slider in `editor.css` is inset by the same shares of the width, so that it lies under the axis. */
const [WIDTH, LEFT, RIGHT] = [400, 36, 388];
const [TOP, BASE, HEIGHT] = [6, 52, 67];
const TONES = 8;

/** A triangle is a trapezoid with no top. @param {FuzzySet} set */
const trapezoid = ({ corners }) => [corners[0], corners[1], ...corners.slice(-2)];

/** How far a value belongs to a set. @param {FuzzySet} set @param {number} value */
export function degree(set, value) {
  const [from, full, until, to] = trapezoid(set);
  if (value < from || value > to) return 0;
  if (value < full) return (value - from) / (full - from);
  return value <= until ? 1 : (to - value) / (to - until);
}

/** @param {FuzzySet[]} sets */
const cornersOf = (sets) => sets.flatMap(({ corners }) => corners);
/** @param {number} index */
const toneOf = (index) => `series-${index % TONES}`;

/** @param {string} label @param {Axis} x @param {Axis} y @param {number} at Where to draw a guide. @param {Node[]} marks */
function plot(label, x, y, at, marks) {
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    svg("path", { class: "axes", d: `M${LEFT} ${TOP}V${BASE}H${RIGHT}` }),
    at >= x.low && at <= x.high && svg("path", { class: "guide", d: `M${x.at(at)} ${TOP - 4}V${BASE}` }),
    marks,
    svg("text", { x: LEFT, y: HEIGHT - 3 }, number(x.low)),
    svg("text", { x: RIGHT, y: HEIGHT - 3, "text-anchor": "end" }, number(x.high)),
    [y.low, y.high].map((end) => svg("text", { x: LEFT - 5, y: y.at(end) + 3, "text-anchor": "end" }, number(end))),
  );
}

/** @param {string} name @param {FuzzySet[]} sets @param {number} at */
function setPlot(name, sets, at) {
  const [x, y] = [axis(cornersOf(sets), LEFT, RIGHT), axis([0, 1], BASE, TOP)];
  const shapes = sets.map((set, index) => {
    const points = trapezoid(set).map((corner, place) => [x.at(corner), y.at(place % 3 ? 1 : 0)]);
    return svg("path", { class: "set", d: `M${points.join("L")}`, style: { "--tone": `var(--${toneOf(index)})` } });
  });
  return plot(`The sets of ${name}`, x, y, at, shapes);
}

/** @param {FuzzySet[]} sets @param {number} [at] */
function setKey(sets, at) {
  const entries = sets.map((set, index) =>
    h("span", { class: "row" }, swatch(toneOf(index)), set.name, at !== undefined && ` ${percent(degree(set, at))}`),
  );
  return h("span", { class: "row wrap key" }, entries);
}

/** @param {World} world @param {string} name @param {Ask} ask @returns {Bench} */
export function fuzzyBench(world, name, ask) {
  /** Where the reader has put the sliders. @type {Map<string, number>} */
  const chosen = new Map();
  let isStale = true;
  const element = h("div", { class: "bench fuzzy" });

  /** @param {FuzzyReply} reply @param {number} index */
  function inputFigure({ inputs, output, at, curves, value }, index) {
    const [{ name: input, sets }, curve, now] = [inputs[index], curves[index], at[index]];
    const x = axis(cornersOf(sets), LEFT, RIGHT);
    const y = axis([...cornersOf(output), value, ...curve.map((point) => point[1])], BASE, TOP);
    /** @param {{target: HTMLInputElement}} event */
    const oninput = ({ target }) => {
      chosen.set(input, target.valueAsNumber);
      ask(sample);
    };
    const step = 10 ** Math.floor(Math.log10((x.high - x.low || 1) / 100));
    const range = { type: "range", min: x.low, max: x.high, step, value: now };
    return h(
      "figure",
      { "data-key": input },
      h("figcaption", { class: "row wrap apart" }, h("b", {}, `${input} = ${number(now)}`), setKey(sets, now)),
      setPlot(input, sets, now),
      h("input", { ...range, "aria-label": input, oninput }),
      h("small", {}, `The result as ${input} alone changes`),
      plot(`The result by ${input}`, x, y, now, [
        svg("path", { class: "line", d: `M${curve.map((point) => [x.at(point[0]), y.at(point[1])]).join("L")}` }),
        svg("circle", { cx: x.at(now), cy: y.at(value), r: 3.5 }),
      ]),
    );
  }

  /** @param {Map<string, number>} inputs @returns {Promise<FuzzyReply>} */
  const read = (inputs) =>
    world.send("POST", ["fuzzy", name, "samples"], { json: { inputs: Object.fromEntries(inputs) } });

  /** A new version may have other inputs, or narrower ones. A slider that still fits stays where it was. */
  async function dropUnfit() {
    const { inputs } = await read(new Map());
    for (const [input, at] of chosen) {
      const corners = cornersOf(inputs.find((other) => other.name === input)?.sets ?? []);
      if (at < Math.min(...corners) || at > Math.max(...corners)) chosen.delete(input);
    }
  }

  async function sample() {
    const wasStale = isStale;
    if (wasStale && chosen.size) await dropUnfit();
    isStale = false;
    const reply = await read(chosen);
    const { inputs, output, at, value } = reply;
    const call = `${name}(${at.map(number).join(", ")}) = `;
    // A slider that has been moved no longer follows its attribute.
    if (wasStale) patch(element);
    patch(
      element,
      h(
        "figure",
        {},
        h("figcaption", { class: "row wrap apart" }, h("b", {}, call, h("output", {}, number(value))), setKey(output)),
        setPlot("the result", output, value),
      ),
      inputs.map((_, index) => inputFigure(reply, index)),
    );
  }

  return {
    title: "Sets and results",
    element,
    reload() {
      isStale = true;
      ask(sample);
    },
  };
}
