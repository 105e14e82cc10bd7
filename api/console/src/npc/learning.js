// What experience has taught an NPC.

import { toItem } from "../base/address.js";
import { h } from "../base/dom.js";
import { number, percent, plural } from "../base/format.js";
import { bar, entityLink, section } from "../parts/widgets.js";

/** @import { AssociationView, LearntView } from "callboard-api" */

const MOST_SHOWN = 12;

/** A memory may hold a thousand. @param {Node[]} rows */
function folded(rows) {
  const rest = rows.slice(MOST_SHOWN);
  return [
    h("ul", { class: "rows" }, rows.slice(0, MOST_SHOWN)),
    rest.length > 0 &&
      h("details", {}, h("summary", {}, `${number(rest.length)} more`), h("ul", { class: "rows" }, rest)),
  ];
}

/** @param {LearntView[]} learnt */
export function learntSection(learnt) {
  const rows = learnt.map(({ goal, rule, tries, chance, effort = null, outcomes }) => {
    const details = [
      plural(Math.round(tries * 10) / 10, "try", "tries"),
      effort !== null && `effort ${number(effort)}`,
      outcomes.length > 1 && `outcomes ${outcomes.map(percent).join(", ")}`,
    ];
    const name = [h("b", {}, rule), " for ", h("a", { href: toItem("goals", goal) }, goal)];
    return h(
      "li",
      { class: "row" },
      h("span", { class: "grow" }, name, h("small", {}, details.filter(Boolean).join(" · "))),
      bar(chance, "good"),
      h("b", { class: "chance" }, percent(chance)),
    );
  });
  return rows.length > 0 && section("Learnt", "the chance that each rule works", folded(rows));
}

/** @param {AssociationView[]} associations */
export function associationSection(associations) {
  const rows = associations
    .toSorted((a, b) => b.strength - a.strength)
    .map(({ cue, thing, strength }) =>
      h(
        "li",
        { class: "row" },
        h("span", { class: "row grow" }, entityLink(cue), h("span", { class: "muted" }, "→"), entityLink(thing)),
        bar(strength, "brain"),
        h("b", { class: "chance" }, percent(strength)),
      ),
    );
  return rows.length > 0 && section("Associations", "what brings what to mind", folded(rows));
}
