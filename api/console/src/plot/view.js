// The plots, and one's graph with its present plan.

import { to, toItem } from "../base/address.js";
import { h, patch } from "../base/dom.js";
import { number, plural } from "../base/format.js";
import { blank, itemList, listItem, prose, segments, walkWithArrows } from "../parts/widgets.js";
import { nullIfMissing } from "../server/client.js";
import { drawGraph } from "./graph.js";
import { PLOT_EVENTS } from "./history.js";
import { layOut } from "./layout.js";
import { plotPanel, statusBadge } from "./panel.js";

/** @import { MakeView } from "../parts/session.js" */
/** @import { PlotEdge, PlotView } from "callboard-api" */
/** @import { PlotFacts } from "./history.js" */

const [MOST_STATES, MOST_EVENTS] = [60, 1000];
const KEY = [
  ["plan", "the plan"],
  ["own", "what it would do instead"],
  ["other", "others and chance"],
];

/** @type {MakeView} */
export function plotView(session) {
  const { world } = session;
  let [name, showsAll] = ["", false];
  /** States are numbered afresh as the plot moves, so the selected one is known by its atoms. */
  let selectedAtoms = "";
  /** @type {PlotView | null} */
  let plot = null;
  /** @type {PlotFacts} */
  let known;

  const [list, toolbar, panel] = [itemList("Plots"), h("div", { class: "toolbar" }), h("aside", { class: "panel" })];
  const sheet = walkWithArrows(h("div", { class: "graph", role: "group", "aria-label": "States" }), ".state");
  const key = h("div", { class: "toolbar key" });
  const side = h("div", { class: "side" }, list);
  const element = h("div", { class: "view plot" }, side, h("div", { class: "stack" }, toolbar, sheet, key), panel);

  /** @param {number} state */
  function select(state) {
    selectedAtoms = JSON.stringify(plot?.graph?.states[state].atoms);
    render();
  }

  /** @param {boolean} all */
  function widen(all) {
    showsAll = all;
    render();
  }

  /** @param {PlotView} plot @returns {Promise<PlotFacts>} */
  async function readFacts({ name, step }) {
    const [content, log, ticket] = await Promise.all([
      world.get(["content"]),
      world.get(["events"], { kind: PLOT_EVENTS, last: MOST_EVENTS }),
      step?.ticket ? world.get(["tickets", step.ticket]).catch(nullIfMissing) : null,
    ]);
    const events = log.events.filter((/** @type {{plot: string}} */ event) => event.plot === name);
    const isWhole = log.complete && log.events.length < MOST_EVENTS;
    return { when: content.plots?.[name]?.when, ticket, events, isWhole, now: session.clock.time };
  }

  function render() {
    panel.hidden = toolbar.hidden = !plot;
    key.hidden = !plot?.graph;
    if (!plot)
      return patch(
        sheet,
        blank(
          "plot",
          name ? "No such plot" : "No plots",
          "A plot steers the world towards an ending. Add one to the content, under ",
          h("a", { href: toItem("plots") }, "plots"),
          ".",
        ),
      );
    const { graph, refusal } = plot;
    const selected = Math.max(graph?.states.findIndex(({ atoms }) => JSON.stringify(atoms) === selectedAtoms) ?? 0, 0);
    const choices = segments(
      "Which rules",
      [
        [false, "Likely"],
        [true, "All rules"],
      ],
      showsAll,
      widen,
    );
    patch(toolbar, h("div", { class: "row grow" }, h("h1", {}, plot.name), statusBadge(plot)), choices);
    patch(panel, plotPanel(plot, known, selected, select));
    if (!graph) return patch(sheet, blank("warning", "It cannot be planned", prose(refusal ?? "")));
    /** @param {PlotEdge} edge */
    const follows = (edge) => showsAll || edge.chosen;
    const cells = layOut(graph, follows, MOST_STATES);
    patch(sheet, drawGraph(graph, cells, follows, selected, select));
    const lines = KEY.map(([kind, meaning]) => h("span", { class: "row" }, h("i", { class: kind }), meaning));
    patch(
      key,
      h("div", { class: "row grow" }, lines),
      `${number(cells.size)} of ${plural(graph.states.length, "state")}, each as it differs from now`,
    );
  }

  return {
    element,
    open({ item }) {
      [name, selectedAtoms] = [item, ""];
    },
    async refresh() {
      /** @type {{plots: PlotView[]}} */
      const { plots } = await world.get(["plots"]);
      const shown = name || plots[0]?.name;
      side.hidden = plots.every((other) => other.name === shown);
      patch(
        list,
        plots.map((other) =>
          listItem(
            to("plots", other.name),
            other.name === shown,
            h("span", { class: "grow" }, other.name),
            statusBadge({ ...other, ending: null }),
          ),
        ),
      );
      /** @type {PlotView | null} */
      const read = shown ? await world.get(["plots", shown]).catch(nullIfMissing) : null;
      if (read) known = await readFacts(read);
      plot = read;
      render();
    },
  };
}
