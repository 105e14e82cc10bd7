// The tasks that an NPC would choose among, and the curves behind their scores.

import { h, svg } from "../base/dom.js";
import { number, percent, timeOfDay, value } from "../base/format.js";
import { badge, bar, note, section } from "../parts/widgets.js";

/** @import { Consideration, TaskOption } from "../server/types.js" */

const [WIDTH, HEIGHT, LEFT, EDGE, BELOW] = [168, 76, 28, 6, 16];

/** Maps the range of some values onto pixels. @param {number[]} values @param {number} from @param {number} to */
function axis(values, from, to) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  // Halves, so that the range of the largest numbers is still a number.
  const at = (/** @type {number} */ value) => from + (to - from) * ((value / 2 - low / 2) / (high / 2 - low / 2 || 1));
  return { low, high, at };
}

/** @param {Consideration} consideration */
function curve({ name, value: expression, input, output, affects, points }) {
  const line = points.length ? [...points] : [[input, output]];
  // A curve is level beyond its ends.
  if (input < line[0][0]) line.unshift([input, output]);
  if (input > line[line.length - 1][0]) line.push([input, output]);
  const x = axis(
    line.map((point) => point[0]),
    LEFT,
    WIDTH - EDGE,
  );
  const y = axis([0, output, ...line.map((point) => point[1])], HEIGHT - BELOW, EDGE);
  const path = `M${line.map((point) => [x.at(point[0]), y.at(point[1])]).join("L")}`;
  const reading = `${number(input)} → ${affects === "rank" ? "rank +" : "×"}${number(output)}`;
  const plot = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `The curve of ${name}: ${reading}` },
    svg("path", { class: "area", d: `${path}V${y.at(0)}H${LEFT}z` }),
    svg("path", { class: "axes", d: `M${LEFT} ${EDGE}V${HEIGHT - BELOW}H${WIDTH - EDGE}` }),
    svg("path", { class: "line", d: path }),
    svg("path", { class: "guide", d: `M${x.at(input)} ${HEIGHT - BELOW}V${y.at(output)}H${LEFT}` }),
    svg("circle", { cx: x.at(input), cy: y.at(output), r: 3.5 }),
    svg("text", { x: LEFT, y: HEIGHT - 3 }, number(x.low)),
    svg("text", { x: WIDTH - EDGE, y: HEIGHT - 3, "text-anchor": "end" }, number(x.high)),
    [y.low, y.high].map((end) => svg("text", { x: LEFT - 5, y: y.at(end) + 3, "text-anchor": "end" }, number(end))),
  );
  return h(
    "figure",
    { class: "curve" },
    plot,
    h("figcaption", {}, h("b", {}, name), h("code", {}, expression), h("small", {}, reading)),
  );
}

/** @param {TaskOption} option */
function optionRow({
  task,
  target,
  when,
  allowed,
  resting_until: resting,
  rank,
  weight,
  chance,
  running,
  considerations,
}) {
  const name = h(
    "span",
    { class: "grow" },
    h("b", {}, task),
    target !== null && ` → ${value(target)}`,
    " ",
    running && badge("running", "schedule"),
  );
  const score = allowed ? `rank ${number(rank)} · weight ${number(weight)}` : ["needs ", h("code", {}, when)];
  return h(
    "li",
    { class: chance === 0 && "out" },
    h("div", { class: "row" }, name, bar(chance, "schedule"), h("b", { class: "chance" }, percent(chance))),
    h("small", {}, score, resting !== null && ` · backs off until ${timeOfDay(resting, true)}`),
    considerations.length > 0 && h("div", { class: "row wrap" }, considerations.map(curve)),
  );
}

/** In the order that the server gives, so that rows stay put while their scores move. @param {TaskOption[]} options */
export function utilitySection(options) {
  const rows = options.length
    ? h("ul", { class: "options" }, options.map(optionRow))
    : note("No schedule offers a task now.");
  return section("Utility", "each task's chance in a draw made now", rows);
}
