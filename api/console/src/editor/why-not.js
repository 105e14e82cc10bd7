// Why a situation has no cast, and what would give it one.

import { h } from "../base/dom.js";
import { duration, moment, number, plural, words } from "../base/format.js";
import { icon } from "../base/icons.js";
import { onMap } from "../parts/scenes.js";
import { badge, bar, button, castList, entityLink, note, prose, section } from "../parts/widgets.js";

/** @import { Child } from "../base/dom.js" */
/** @import { Blocker, Funnel, Repair, WhereCondition, WhyNot } from "callboard-api" */

/**
 * @typedef {object} Tools
 * @property {(condition: WhereCondition) => void} reveal Moves the caret to a condition.
 * @property {((repair: Repair) => void) | null} apply Null if the token may not.
 * @property {((repair: Repair) => void) | null} tryOnFork
 * @property {boolean} hasSlips Whether the text has a name that looks misspelt.
 * @property {number} now
 */

/** @param {WhereCondition} condition @param {Tools} tools */
function conditionButton(condition, { reveal }) {
  return button(h("code", {}, condition.text), () => reveal(condition), {
    class: "condition",
    title: "Show in the text",
  });
}

/** @param {WhereCondition[]} conditions @param {Tools} tools */
function failing(conditions, tools) {
  return h(
    "ul",
    { class: "failing" },
    conditions.map((condition) => h("li", {}, icon("cross"), conditionButton(condition, tools))),
  );
}

/** @param {Repair} repair @param {Tools} tools */
function repairRow(repair, { apply, tryOnFork }) {
  const cast = Object.entries(repair.cast.roles).filter(([, ids]) => ids.length > 0);
  const text = h(
    "span",
    { class: "grow" },
    prose(repair.message),
    h("small", {}, cast.map(([role, ids]) => `${role}: ${ids.join(", ")}`).join(" · ")),
  );
  const action = button("Apply", () => apply?.(repair), {
    class: "primary",
    disabled: !apply,
    "aria-label": `Apply: ${repair.message}`,
  });
  const fork = tryOnFork && button("Try on a fork", () => tryOnFork(repair));
  return h("li", { class: "card row", "data-key": repair.message }, text, h("span", { class: "row" }, fork, action));
}

/** @param {Blocker} blocker @param {Tools} tools */
function blockerRow({ reason, message, entity, scene, until = null }, { now }) {
  const links = [entity && entityLink(entity), scene && h("a", { href: onMap(scene) }, "Watch that scene")];
  const ends = until !== null && h("small", {}, `Until ${moment(until)}, in ${duration(Math.max(until - now, 0))}`);
  return h(
    "li",
    { class: "card" },
    h("div", { class: "row" }, badge(words(reason), "warn"), links),
    h("p", {}, prose(message)),
    ends,
  );
}

/** @param {Funnel} funnel @param {Tools} tools */
function funnelOf({ role, needs, candidates = null, steps, available = null }, tools) {
  // Once nobody is left, further zeros say nothing.
  const emptiedAt = [candidates, ...steps.map(({ left }) => left)].indexOf(0);
  const isEmptied = emptiedAt >= 0;
  const telling = isEmptied ? steps.slice(0, emptiedAt) : steps;
  /** @param {Child} label @param {number | null} left */
  const row = (label, left) => {
    const isShort = left !== null && left < needs;
    const count = h("b", { title: left === null ? "The budget ran out" : null }, left === null ? "?" : number(left));
    return h(
      "li",
      { class: isShort && "short" },
      label,
      bar((left ?? 0) / (candidates || 1), isShort ? "bad" : "accent"),
      count,
    );
  };
  return h(
    "div",
    { class: "funnel" },
    h("div", { class: "row" }, h("b", {}, role), h("span", { class: "muted" }, needs ? `needs ${needs}` : "optional")),
    h(
      "ol",
      {},
      row(h("span", { class: "muted" }, "of its kind and tags"), candidates),
      telling.map((step) => row(conditionButton(step, tools), step.left ?? null)),
      available !== null && !isEmptied && row(h("span", { class: "muted" }, "free now"), available),
    ),
  );
}

/** @param {WhyNot} whyNot @param {Tools} tools */
export function whyNotSections(whyNot, tools) {
  const { status, conflict, minimal, funnel, nearest_miss: miss, repairs, blockers } = whyNot;
  const together = conflict.length > 1 ? "these cannot hold together" : "nobody satisfies this";
  /** @param {Child[]} rows */
  const cards = (rows) => h("ul", { class: "cards" }, rows);
  const offered = tools.hasSlips ? [] : repairs;
  const rows = offered.map((repair) => repairRow(repair, tools));
  const none = tools.hasSlips
    ? "A name looks misspelt. Mend that first."
    : "No single change was found that would give it a cast.";
  const remedies = rows.length ? h("ul", { class: "cards repairs" }, rows) : note(none);
  return [
    conflict.length > 0 &&
      section(
        "Conflict",
        together,
        failing(conflict, tools),
        !minimal && note("The budget ran out: some of these may be blameless."),
      ),
    status === "impossible" &&
      section("Repairs", rows.length > 0 && "each gives it a cast, and can be undone", remedies),
    blockers.length > 0 &&
      section(
        "In the way",
        !whyNot.blockers_complete && "there may be more",
        cards(blockers.map((blocker) => blockerRow(blocker, tools))),
      ),
    funnel.length > 0 &&
      section(
        "Funnel",
        "who is left after each condition",
        funnel.map((role) => funnelOf(role, tools)),
      ),
    miss &&
      section(
        "Nearest miss",
        `fails ${plural(miss.fails.length, "condition")}`,
        castList(miss.roles),
        failing(miss.fails, tools),
      ),
  ];
}
