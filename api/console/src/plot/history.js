// What a plot waits for, and what it has done.

import { h } from "../base/dom.js";
import { duration, moment } from "../base/format.js";
import { onMap } from "../parts/scenes.js";
import { badge, note, prose, section, situationLink } from "../parts/widgets.js";

/** @import { Event as GameEvent, PlotView, TicketView } from "callboard-api" */

/**
 * @typedef {object} PlotFacts
 * @property {unknown} when As the plot's definition has it.
 * @property {TicketView | null} ticket That of its present step.
 * @property {GameEvent[]} events Its own, oldest first.
 * @property {boolean} isWhole Whether the log has all of those.
 * @property {number} now
 */

export const PLOT_EVENTS = ["plot_started", "plot_step", "plot_setback", "plot_ended", "plot_stopped"];

/** @typedef {{rule: string, time: number, failure?: string}} Step */

/** The steps of its latest run, with the rules named as in its graph. @param {PlotView} plot @param {GameEvent[]} events */
export function stepsOf({ args }, events) {
  /** @type {Step[]} */
  let steps = [];
  for (const event of events) {
    const last = steps.at(-1);
    if (event.kind === "plot_started") steps = [];
    else if (event.kind === "plot_setback" && last) last.failure = event.detail;
    else if (event.kind === "plot_step") {
      const own = Object.entries(event.args).flatMap(([name, id]) =>
        Object.hasOwn(args, name) ? [] : (id ?? "nobody"),
      );
      steps.push({ rule: own.length ? `${event.rule}(${own.join(", ")})` : event.rule, time: event.time });
    }
  }
  return steps;
}

/** How far the present step has come. @param {PlotView} plot @param {PlotFacts} facts */
export function stepState({ step }, { ticket, now }) {
  if (step?.scene) return h("a", { href: onMap(step.scene) }, "Playing now");
  if (!step?.ticket || !ticket) return badge("under way", "warn");
  return ticket.from > now
    ? badge(`delayed for ${duration(ticket.from - now)} more`)
    : badge("waiting for a cast", "warn");
}

/** @param {PlotView} plot @param {PlotFacts} facts */
export function waitSection(plot, { when, ticket, now }) {
  const conditions = [when ?? []].flat().map((condition) => h("code", {}, String(condition)));
  if (plot.status === "pending") {
    const missing = Object.entries(plot.args).flatMap(([name, id]) => (id === null ? name : []));
    return section(
      "Waiting to begin",
      null,
      missing.length > 0 && note(prose(`Nobody exists yet to be \`${missing.join("`, `")}\`.`)),
      conditions.length > 0 && h("div", { class: "row wrap" }, "It begins when", conditions),
    );
  }
  const waits = ticket && [
    h("p", {}, "It has asked for ", situationLink(ticket.situation), "."),
    ticket.from > now
      ? note(`Its rule says to wait, so the first try is at ${moment(ticket.from)}.`)
      : note(prose(ticket.why_not?.summary ?? ""), ` It gives up at ${moment(ticket.deadline)}.`),
  ];
  const began = conditions.length > 0 && h("div", { class: "row wrap" }, "Its condition to begin is", conditions);
  return [waits && section("Waiting", null, waits), began && section("Beginning", null, began)];
}

/** @param {PlotView} plot @param {PlotFacts} facts */
export function historySections(plot, { events, isWhole }) {
  const steps = stepsOf(plot, events);
  const setAside = plot.set_aside.map(({ rule, until }) => {
    const why = steps.findLast((step) => step.rule === rule && step.failure)?.failure;
    const reason = why ? prose(why) : "the log no longer says why";
    return h(
      "li",
      { class: "card" },
      h("b", {}, rule),
      h("span", {}, reason),
      h("small", {}, `until ${moment(until)}`),
    );
  });
  const rows = steps
    .slice(-20)
    .map(({ rule, time, failure }) =>
      h(
        "li",
        {},
        h("div", { class: "row wrap" }, h("b", {}, rule), failure && badge("failed", "bad")),
        h("small", {}, moment(time), failure && [": ", prose(failure)]),
      ),
    );
  const lacksSome = rows.length < steps.length || (!isWhole && !events.some(({ kind }) => kind === "plot_started"));
  return [
    setAside.length > 0 && section("Set aside after failing", null, h("ul", { class: "cards" }, setAside)),
    (rows.length > 0 || (lacksSome && plot.status === "running")) &&
      section("Steps taken", lacksSome && "earlier ones may be missing", h("ol", { class: "rows" }, rows)),
  ];
}
