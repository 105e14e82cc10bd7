// The contests that an NPC is playing.

import { toItem } from "../base/address.js";
import { h } from "../base/dom.js";
import { value } from "../base/format.js";
import { SIDE_TONES, decisionView } from "../parts/decision.js";
import { entityLink, note, section, swatch } from "../parts/widgets.js";

/** @import { BoutView } from "callboard-api" */

/** @param {BoutView} bout */
export function boutSection({ contest, sides, variables, decisions }) {
  const heads = sides.map((id, side) =>
    h("th", {}, h("span", { class: "row" }, swatch(SIDE_TONES[side]), entityLink(id))),
  );
  const rows = Object.entries(variables).map(([name, held]) => {
    const cells = Array.isArray(held)
      ? held.map((own) => h("td", {}, value(own)))
      : h("td", { colspan: 2 }, value(held));
    return h("tr", {}, h("th", { scope: "row" }, name), cells);
  });
  const latest = decisions.map((decision, side) =>
    decision ? decisionView(decision, side, sides) : note(`${sides[side]} has made no move by searching.`),
  );
  return section(
    `Bout of ${contest}`,
    h("a", { href: toItem("contests", contest) }, "Try a position"),
    h("table", { class: "position" }, h("tr", {}, h("th"), heads), rows),
    h("h4", {}, "Latest decisions"),
    h("div", { class: "decisions" }, latest),
  );
}
