// Playing copies of the world, and what came of it.

import { h, patch } from "../base/dom.js";
import { duration, moment, number, plural, words } from "../base/format.js";
import { badge, button, entityLink, facts, note, prose, section, situationLink } from "../parts/widgets.js";

/** @import { Child } from "../base/dom.js" */
/** @import { World } from "../server/client.js" */
/** @import { RehearsalReport, SituationReport } from "callboard-api" */

const MOST_NAMED = 20;

/** @param {string[]} ids */
const people = (ids) => [
  ids.slice(0, MOST_NAMED).map(entityLink),
  ids.length > MOST_NAMED && `and ${number(ids.length - MOST_NAMED)} more`,
];

/** @param {SituationReport} situation */
function row({ name, fired, completed, aborted, aborts, never_fired: never, hangs_on: hangsOn }) {
  const remarks = [
    never && [badge("none started", "warn"), " ", prose(never.reasons[0] ?? "")],
    aborts.length > 0 &&
      `Aborted by ${aborts.map(({ reason, count }) => `${words(reason)} (${number(count)})`).join(", ")}. `,
    hangsOn.length > 0 && ["Hangs on ", people(hangsOn)],
  ];
  const counts = [fired, completed, aborted].map((count) => h("td", { class: "count" }, number(count)));
  return h("tr", {}, h("td", {}, situationLink(name)), counts, h("td", {}, h("small", {}, remarks)));
}

/** @param {RehearsalReport} report */
function reportOf({ from, duration: span, runs, situations, overused, never_cast: neverCast }) {
  const headings = ["started", "completed", "aborted"].map((text) => h("th", { class: "count" }, text));
  /** @type {[Child, string[]][]} */
  const lists = [
    ["overused", overused],
    ["never cast", neverCast],
  ];
  return [
    note(`${duration(span)} from ${moment(from)}, on ${plural(runs.length, "seed")}.`),
    runs.some((run) => run.events_missed > 0) && note("Some events were dropped, so only the counts are whole."),
    situations.length
      ? h("table", {}, h("tr", {}, h("th", {}, "situation"), headings, h("th")), situations.map(row))
      : note("This world has no situations."),
    facts(lists.filter(([, ids]) => ids.length).map(([title, ids]) => [title, people(ids)])),
  ];
}

/** @param {World} world @param {AbortSignal} closed */
export function rehearsalSection(world, closed) {
  const span = h("input", { value: "1d", required: true, size: 5 });
  const seeds = h("input", { value: 1, type: "number", min: 1, max: 1000, required: true });
  const result = h("div", { class: "rows", role: "status" });
  let stopper = new AbortController();
  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    stopper.abort();
    const own = (stopper = new AbortController());
    const stop = () => (own.abort(), patch(result));
    patch(result, h("div", { class: "row" }, note("Playing…"), button("Stop", stop)));
    const [json, signal] = [
      { for: span.value.trim(), seeds: Number(seeds.value) },
      AbortSignal.any([closed, own.signal]),
    ];
    const shown = await world
      .send("POST", ["rehearsals"], { json, signal })
      .then(reportOf, (error) => h("p", { class: "error" }, prose(error.diagnostics?.[0]?.message ?? error.message)));
    if (!signal.aborted) patch(result, shown);
  };
  const fields = [h("label", { class: "row" }, "For", span), h("label", { class: "row" }, "Seeds", seeds)];
  const form = h("form", { class: "row wrap", onsubmit }, fields, h("button", { class: "button primary" }, "Rehearse"));
  return section("Rehearse", "plays copies; this world does not change", form, result);
}
