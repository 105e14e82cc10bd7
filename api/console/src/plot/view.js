// The plots, and one's graph with its present plan.

import { to, toItem } from "../base/address.js";
import { h, patch } from "../base/dom.js";
import { number, plural } from "../base/format.js";
import { badge, blank, itemList, listItem, note, prose, segments, walkWithArrows } from "../parts/widgets.js";
import { nullIfMissing } from "../server/client.js";
import { drawGraph } from "./graph.js";
import { PLOT_EVENTS } from "./history.js";
import { layOut } from "./layout.js";
import { plotPanel, statusBadge } from "./panel.js";

/** @import { MakeView } from "../parts/session.js" */
/** @import { PlotEdge, PlotView } from "callboard-api" */
/** @import { PlotFacts } from "./history.js" */

const [MOST_STATES, MOST_EVENTS] = [60, 1000];
const MOST_RUNS = 200;
const KEY = [
  ["plan", "the plan"],
  ["own", "what it would do instead"],
  ["other", "others and chance"],
];

/** A plot that runs only under names opens on the first of them. @param {PlotView} plot */
const usualRun = ({ status, runs }) => (status === "idle" ? (Object.keys(runs)[0] ?? "") : "");

/** A plot in the list, and under the open one its named runs. @param {PlotView} plot @param {string | null} open Which run, if the plot is open. */
function plotItems(plot, open) {
  const runs = Object.entries(plot.runs);
  const state = usualRun(plot) ? badge(plural(runs.length, "run")) : statusBadge({ ...plot, ending: null });
  const items = (open === null ? [] : runs.slice(0, MOST_RUNS)).map(([run, status]) => {
    const label = h("span", { class: "grow run" }, run);
    return listItem(
      to("plots", plot.name, { run }),
      run === open,
      label,
      statusBadge({ ...plot, status, ending: null }),
    );
  });
  return [
    listItem(to("plots", plot.name), open === "", h("span", { class: "grow" }, plot.name), state),
    items,
    items.length === MOST_RUNS && runs.length > MOST_RUNS && note(`and ${number(runs.length - MOST_RUNS)} more`),
  ];
}

/** @type {MakeView} */
export function plotView(session) {
  const { world } = session;
  let [name, showsAll] = ["", false];
  /** The named run that the address asks for. */
  let askedRun = "";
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
  async function readFacts({ name, run, step }) {
    const [content, log, ticket] = await Promise.all([
      world.get(["content"]),
      world.get(["events"], { kind: PLOT_EVENTS, last: MOST_EVENTS }),
      step?.ticket ? world.get(["tickets", step.ticket]).catch(nullIfMissing) : null,
    ]);
    const events = log.events.filter(
      (/** @type {{plot: string, run?: string}} */ event) => event.plot === name && (event.run ?? "") === (run ?? ""),
    );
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
          askedRun ? "No such run" : name ? "No such plot" : "No plots",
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
    patch(
      toolbar,
      h("div", { class: "row grow" }, h("h1", {}, plot.name, plot.run && ` · ${plot.run}`), statusBadge(plot)),
      choices,
    );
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
    open({ item, options }) {
      [name, askedRun, selectedAtoms] = [item, options.get("run") ?? "", ""];
    },
    async refresh() {
      /** @type {{plots: PlotView[]}} */
      const { plots } = await world.get(["plots"]);
      const shown = name || plots[0]?.name;
      const listed = plots.find((other) => other.name === shown);
      const run = askedRun || (listed ? usualRun(listed) : "");
      side.hidden = plots.every((other) => other === listed && !Object.keys(other.runs).length);
      patch(
        list,
        plots.map((other) => plotItems(other, other === listed ? run : null)),
      );
      /** @type {PlotView | null} */
      const read = shown ? await world.get(["plots", shown], { run: run || null }).catch(nullIfMissing) : null;
      if (read) known = await readFacts(read);
      plot = read;
      render();
    },
  };
}
