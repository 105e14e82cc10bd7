// What the server made of the text: its mistakes, or its cast, or why it has none.

import { h } from "../base/dom.js";
import { number, plural } from "../base/format.js";
import { icon } from "../base/icons.js";
import { button, castList, facts, prose, section } from "../parts/widgets.js";
import { whyNotSections } from "./why-not.js";

/** @import { Child } from "../base/dom.js" */
/** @import { IconName } from "../base/icons.js" */
/** @import { Diagnostic, Preview, Trial } from "callboard-api" */
/** @import { Mark } from "./highlight.js" */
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

/** @param {Diagnostic[]} diagnostics @param {(place: {line: number, column: number}) => void} goTo */
export function diagnosticList(diagnostics, goTo) {
  const rows = diagnostics.map(({ severity, message, hint, line, column, path, code }) => {
    const place = line === null ? path : `${line}:${column}`;
    const text = h("span", { class: "grow" }, prose(message), hint && h("small", {}, prose(hint)));
    const label = [icon(severity === "error" ? "cross" : "warning"), text, h("span", { class: "muted" }, place)];
    return h(
      "li",
      {},
      button(label, () => line && goTo({ line, column: column ?? 1 }), {
        class: `diagnostic ${severity}`,
        title: code,
      }),
    );
  });
  return rows.length > 0 && section("Diagnostics", number(rows.length), h("ul", { class: "cards" }, rows));
}

/** What to mark in the text. @param {Pick<Trial, "diagnostics"> & Partial<Trial>} reply @returns {Mark[]} */
export function marksOf({ diagnostics, preview, conditions = [] }) {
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

/** @param {Trial} reply */
export function previewVerdict(reply) {
  return verdict(...VERDICTS[reply.preview.status], gist(reply));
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
