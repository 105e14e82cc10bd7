// What the server made of the text: its mistakes, or its cast, or why it has none.

import { h } from "../base/dom.js";
import { number, plural, words } from "../base/format.js";
import { icon } from "../base/icons.js";
import { badge, castList, facts, prose, section } from "../parts/widgets.js";
import { whyNotSections } from "./why-not.js";

/** @import { Child } from "../base/dom.js" */
/** @import { IconName } from "../base/icons.js" */
/** @import { DraftItem, DraftTrial, Preview, Trial } from "callboard-api" */
/** @import { Mark } from "./marks.js" */
/** @import { Tools } from "./why-not.js" */

/** @type {Record<Preview["status"], [IconName, string, string]>} */
const VERDICTS = {
  cast: ["check", "good", "It can be cast"],
  impossible: ["cross", "bad", "It cannot be cast"],
  blocked: ["clock", "warn", "It cannot start now"],
  out_of_budget: ["warning", "warn", "The search ran out of budget"],
};

/** @param {IconName} name @param {string} tone @param {string} title @param {Child} detail */
export function verdict(name, tone, title, detail) {
  const text = h("div", {}, h("h2", {}, title), h("p", {}, detail));
  return h("div", { class: "verdict", style: { "--tone": `var(--${tone})` }, "data-key": "verdict" }, icon(name), text);
}

/** What a document gives. @param {DraftItem[]} items */
export function itemSection(items) {
  const rows = [...Map.groupBy(items, (item) => item.section)].map(([name, own]) => {
    const names = own.map((item) => badge(item.name, item.replaces ? "warn" : "good"));
    return /** @type {[Child, Child]} */ ([words(name), names]);
  });
  const known = items.filter((item) => item.replaces).length;
  return section(
    "It gives",
    known > 0 && [badge(number(known), "warn"), " in the world already, to be replaced or added to"],
    facts(rows),
  );
}

/** What to mark in the text. @param {Pick<DraftTrial, "diagnostics" | "trial">} reply @returns {Mark[]} */
export function marksOf({ diagnostics, trial }) {
  const { preview, conditions = [] } = trial ?? {};
  const conflict = new Set(preview?.why_not?.conflict.map(({ path }) => path));
  const message = conflict.size > 1 ? "part of the conflict" : "nobody satisfies this";
  return [
    ...diagnostics.flatMap(({ line, column, length, severity, message }) =>
      line ? { line, column: column ?? 1, length: length ?? null, kind: severity, message } : [],
    ),
    ...conditions
      .filter(({ path }) => conflict.has(path))
      .map((place) => ({ ...place, length: place.length ?? null, kind: /** @type {const} */ ("conflict"), message })),
  ];
}

/** @param {Trial} reply */
function gist({ auto, preview: { why_not: whyNot } }) {
  if (!whyNot)
    return auto
      ? "Once published, it is tried by itself while the clock runs."
      : "It does not start by itself: it waits for a request or a trigger.";
  // Where these have sections of their own, the summary would only repeat them.
  if (whyNot.blockers.length) return "The world has a cast for it, but something is in the way.";
  return whyNot.conflict.length ? "No choice of entities meets its conditions." : prose(whyNot.summary);
}

/** @param {DraftTrial} reply */
export function previewVerdict({ trial, diagnostics: { length } }) {
  if (trial) return verdict(...VERDICTS[trial.preview.status], gist(trial));
  if (length)
    return verdict("warning", "warn", plural(length, "warning"), "It can be published, but may not do what you mean.");
  return verdict("check", "good", "No mistakes", "It fits the rest of the world's content.");
}

/** @param {Preview} preview @param {Child} actions What can be done with a cast. @param {Tools} tools */
export function previewSections({ casts: [cast], why_not: whyNot, plan, work }, actions, tools) {
  const steps = (plan?.steps ?? []).map(
    ({ role, index }) => /** @type {[Child, Child]} */ ([role, index ? h("code", {}, index.text) : "by kind and tags"]),
  );
  const summary = h("summary", {}, `How it was worked out: ${plan?.engine}, ${plural(work, "unit")} of work`);
  return [
    cast &&
      section(
        "Cast",
        cast.score !== 0 && `score ${number(cast.score)}`,
        castList(cast.roles),
        h("div", { class: "row wrap" }, actions),
      ),
    whyNot && whyNotSections(whyNot, tools),
    h("details", { class: "section", "data-key": "plan" }, summary, facts(steps)),
  ];
}
