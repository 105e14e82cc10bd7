// Why a side of a contest chose its move.

import { h } from "../base/dom.js";
import { number, plural, value } from "../base/format.js";
import { badge, signedBar, swatch } from "./widgets.js";

/** @import { DecisionView, MoveView } from "callboard-api" */

/** The colours of side 0 and side 1. */
export const SIDE_TONES = ["series-0", "series-3"];
const SEARCHES = { alpha_beta: "alpha-beta", mcts: "Monte Carlo" };
const [MOST_MOVES, MOST_EXPECTED] = [8, 24];

/** `swing`, or `take(2)`. @param {{move: string, args: Record<string, unknown>}} move */
export function moveText({ move, args }) {
  const values = Object.values(args).map(value);
  return values.length ? `${move}(${values.join(", ")})` : move;
}

/** @param {number} side @param {string} name */
export function sideName(side, name) {
  return h("span", { class: "row" }, swatch(SIDE_TONES[side]), name);
}

/** @param {DecisionView} decision @param {number} mover @param {string[]} sides Their names. */
export function decisionView(decision, mover, sides) {
  const { exact, slip, line, moves, search, work } = decision;
  const most = Math.max(...moves.map((move) => Math.abs(move.value))) || 1;
  const rows = moves.map((move, index) =>
    h(
      "li",
      { class: ["row", index === 0 && "chosen"] },
      h("span", { class: "grow" }, moveText(move)),
      signedBar(move.value / most, SIDE_TONES),
      h("span", { class: "worth" }, move.value > 0 && "+", number(move.value)),
    ),
  );
  /** @param {MoveView & {side: number}} move */
  const step = (move) => h("li", { title: sides[move.side] }, badge(moveText(move), SIDE_TONES[move.side]));
  const rest = rows.slice(MOST_MOVES);
  return h(
    "div",
    { class: "decision", role: "group", "aria-label": `Decision of ${sides[mover]}` },
    h(
      "div",
      { class: "row wrap" },
      sideName(mover, sides[mover]),
      h("span", { class: "muted" }, "chooses"),
      h("b", {}, moveText(decision)),
      exact ? badge("proved", "good") : badge("estimated"),
      slip && badge("a slip: chosen at random", "warn"),
    ),
    h("small", {}, `Each move's worth to ${sides[0]}.`, mover === 1 && ` Less is better for ${sides[1]}.`),
    h("ol", { class: "moves" }, rows.slice(0, MOST_MOVES)),
    rest.length > 0 &&
      h("details", {}, h("summary", {}, plural(rest.length, "more move")), h("ol", { class: "moves" }, rest)),
    line.length > 0 && [
      h("h4", {}, "The play that it expects"),
      h(
        "ol",
        { class: "expected row wrap" },
        line.slice(0, MOST_EXPECTED).map(step),
        line.length > MOST_EXPECTED && h("li", { class: "muted" }, `${line.length - MOST_EXPECTED} more`),
      ),
    ],
    h("small", {}, `${plural(work, "position")}, by ${SEARCHES[search]} search`),
  );
}
