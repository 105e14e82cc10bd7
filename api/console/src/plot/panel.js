// A plot in words: its plan, and one state's options.

import { h } from "../base/dom.js";
import { number, percent } from "../base/format.js";
import { badge, button, entityLink, facts, note, section } from "../parts/widgets.js";
import { historySections, stepState, waitSection } from "./history.js";
import { planStates } from "./layout.js";

/** @import { Child } from "../base/dom.js" */
/** @import { PlotEdge, PlotGraph, PlotView } from "callboard-api" */
/** @import { PlotFacts } from "./history.js" */

/** @param {PlotView} plot */
export function statusBadge({ status, ending }) {
  const tone = status === "running" ? "accent" : status === "ended" ? "good" : status === "refused" ? "bad" : "muted";
  return badge(ending ? `ended: ${ending}` : status, tone);
}

/** @param {PlotEdge} edge */
function terms({ by, effort, rate }) {
  return `${by === "self" ? "the plot's own" : `by ${by}`} · effort ${number(effort)} · rate ${number(rate)}`;
}

/** @param {PlotView} plot @param {PlotGraph} graph @param {PlotFacts} known */
function planList(plot, graph, known) {
  const steps = graph.plan.map((index) => {
    const edge = graph.edges[index];
    const isUnderWay = edge.from === 0 && plot.step?.rule === edge.rule;
    return h(
      "li",
      {},
      h(
        "div",
        { class: "grow" },
        h("div", { class: "row wrap" }, h("b", {}, edge.rule), isUnderWay && stepState(plot, known)),
        h("small", {}, terms(edge)),
      ),
    );
  });
  const { ending } = graph.states[planStates(graph).at(-1) ?? 0];
  if (!steps.length)
    return note(ending ? "It has reached an ending." : "Nothing that it could do is worth the effort.");
  return h("ol", { class: "plan" }, steps, ending && h("li", { class: "last" }, h("b", {}, ending)));
}

/** @param {PlotGraph} graph @param {number} index @param {(state: number) => void} select */
function stateSection({ states, edges }, index, select) {
  const { atoms, desire, value, values, choice } = states[index];
  const options = edges
    .filter(({ from }) => from === index)
    .map((edge) => {
      const leads = edge.outcomes.map(({ to, probability }) => {
        const label = `${probability < 1 ? `${percent(probability)} ` : ""}→ ${states[to].ending ?? `state ${to}`}, worth ${number(states[to].value)}`;
        return button(label, () => select(to), { class: "chip" });
      });
      const title = h(
        "div",
        { class: "row" },
        h("b", { class: "grow" }, edge.rule),
        edge.chosen && edge.by !== "chance" && badge("chosen", "accent"),
      );
      return h("li", { class: "card" }, title, h("small", {}, terms(edge)), h("div", { class: "row wrap" }, leads));
    });
  /** @type {[Child, Child][]} */
  const others = Object.entries(values).map(([actor, worth]) => [`to ${actor}`, number(worth)]);
  return section(
    index === 0 ? "The present state" : `State ${index}`,
    `here it would ${choice}`,
    h(
      "div",
      { class: "row wrap" },
      atoms.map((atom) => h("code", {}, atom)),
    ),
    facts([["desire", number(desire)], ["worth", number(value)], ...others]),
    h("ul", { class: "cards" }, options),
  );
}

/** @param {PlotView} plot @param {PlotFacts} known @param {number} selected @param {(state: number) => void} select */
export function plotPanel(plot, known, selected, select) {
  const { graph, args } = plot;
  const unsettled = graph && !graph.settled && note("Planning stopped before the values had settled.");
  const bound = Object.entries(args ?? {});
  return [
    waitSection(plot, known),
    graph &&
      section(
        plot.status === "running" ? "Present plan" : "What it would plan",
        null,
        planList(plot, graph, known),
        unsettled,
      ),
    bound.length > 0 &&
      section("About", null, facts(bound.map(([name, id]) => [name, id === null ? "nobody" : entityLink(String(id))]))),
    historySections(plot, known),
    graph && stateSection(graph, selected, select),
  ];
}
