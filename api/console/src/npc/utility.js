// The tasks that an NPC would choose among, and the curves behind their scores.

import { axis } from "../base/axis.js";
import { h, svg } from "../base/dom.js";
import { number, percent, plural, timeOfDay, value } from "../base/format.js";
import { badge, bar, note, section } from "../parts/widgets.js";

/** @import { ConsiderationView, OptionView } from "callboard-api" */

const [WIDTH, HEIGHT, LEFT, EDGE, BELOW] = [168, 76, 28, 6, 16];

/** @param {ConsiderationView} consideration */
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

/** Why an option has no chance. @param {OptionView} option @param {number} topRank */
function exclusion({ when, allowed, resting_until: resting = null, rank, weight }, topRank) {
  if (!allowed) return ["needs ", h("code", {}, when)];
  if (resting !== null) return `backs off until ${timeOfDay(resting, true)}`;
  if (weight <= 0) return "has no weight";
  return rank < topRank ? `rank ${number(rank)} is outranked` : `weight ${number(weight)} is far below the best`;
}

/** @param {OptionView} option @param {number} topRank */
function optionRow(option, topRank) {
  const { task, target, rank, weight, chance, running, considerations } = option;
  const name = h(
    "span",
    { class: "grow" },
    h("b", {}, task),
    target !== null && ` → ${value(target)}`,
    " ",
    running && badge("running", "schedule"),
  );
  const score = h(
    "small",
    {},
    chance > 0 ? `rank ${number(rank)} · weight ${number(weight)}` : exclusion(option, topRank),
  );
  const odds = chance > 0 && [bar(chance, "schedule"), h("b", { class: "chance" }, percent(chance))];
  const curves = considerations.length > 0 && h("div", { class: "row wrap" }, considerations.map(curve));
  return h("li", {}, h("div", { class: "row" }, name, score, odds), curves);
}

/** @param {OptionView[]} options */
export function utilitySection(options) {
  const inDraw = options.filter(({ chance, running }) => chance > 0 || running).sort((a, b) => b.chance - a.chance);
  const others = options.filter((option) => !inDraw.includes(option));
  /** @param {OptionView[]} some */
  const list = (some) =>
    h(
      "ul",
      { class: "options" },
      some.map((option) => optionRow(option, inDraw[0]?.rank ?? 0)),
    );
  return section(
    "Utility",
    "each task's chance in a draw made now",
    inDraw.length ? list(inDraw) : note("There is no task to draw now."),
    others.length > 0 &&
      h(
        "details",
        { "data-key": "others" },
        h("summary", {}, `${plural(others.length, "task")} with no chance`),
        list(others),
      ),
  );
}
