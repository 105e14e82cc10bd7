// Playing copies of the world, and what came of it.

import { toItem } from "../base/address.js";
import { h, patch } from "../base/dom.js";
import { duration, moment, number, percent, plural, words } from "../base/format.js";
import { SIDE_TONES } from "../parts/decision.js";
import { badge, bar, button, entityLink, facts, note, prose, section, situationLink } from "../parts/widgets.js";

/** @import { Child } from "../base/dom.js" */
/** @import { World } from "../server/client.js" */
/** @import { ContestReport, RehearsalReport, SituationReport } from "callboard-api" */

const MOST_NAMED = 20;

/** @param {string[]} ids */
const people = (ids) => [
  ids.slice(0, MOST_NAMED).map(entityLink),
  ids.length > MOST_NAMED && `and ${number(ids.length - MOST_NAMED)} more`,
];

/** @param {Record<string, number>} counts */
const mostFirst = (counts) => Object.entries(counts).sort((a, b) => b[1] - a[1]);

/** @param {SituationReport} situation */
function row({ name, fired, completed, aborted, aborts, never_fired: never, hangs_on: hangsOn, lost_to: lostTo }) {
  const rivals = mostFirst(lostTo).map(([rival, count], index) => [
    index > 0 && ", ",
    situationLink(rival),
    ` (${number(count)})`,
  ]);
  const remarks = [
    never && [badge("none started", "warn"), " ", prose(never.reasons[0] ?? ""), " "],
    aborts.length > 0 &&
      `Aborted by ${aborts.map(({ reason, count }) => `${words(reason)} (${number(count)})`).join(", ")}. `,
    rivals.length > 0 && ["Lost out to ", rivals, ". "],
    hangsOn.length > 0 && ["Hangs on ", people(hangsOn)],
  ];
  const counts = [fired, completed, aborted].map((count) => h("td", { class: "count" }, number(count)));
  return h("tr", {}, h("td", {}, situationLink(name)), counts, h("td", {}, h("small", {}, remarks)));
}

/** Each count, and its share of them all. @param {string} title @param {[string, number][]} counts @param {string[]} tones */
function shares(title, counts, tones = []) {
  const total = counts.reduce((sum, [, count]) => sum + count, 0) || 1;
  const rows = counts.map(([name, count], index) =>
    h(
      "li",
      { class: "row" },
      h("span", { class: "grow" }, name),
      h("small", {}, number(count)),
      bar(count / total, tones[index]),
      h("b", { class: "chance" }, percent(count / total)),
    ),
  );
  return h("div", {}, h("h4", {}, title), h("ul", {}, rows));
}

/** @param {ContestReport} contest */
function contestCard({ name, wins, draws, moves }) {
  /** @type {[string, number][]} */
  const endings = [
    ["side 0 won", wins[0]],
    ["side 1 won", wins[1]],
    ["drawn", draws],
  ];
  return h(
    "div",
    { class: "card", role: "group", "aria-label": `Contest ${name}` },
    h(
      "div",
      { class: "row" },
      h("a", { href: toItem("contests", name) }, name),
      h("small", {}, plural(wins[0] + wins[1] + draws, "bout")),
    ),
    h(
      "div",
      { class: "shares" },
      shares("Endings", endings, [...SIDE_TONES, "idle"]),
      shares("Moves", mostFirst(moves)),
    ),
  );
}

/** @param {RehearsalReport} report */
function reportOf({ from, duration: span, runs, situations, contests, overused, never_cast: neverCast }) {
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
    contests.map(contestCard),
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
