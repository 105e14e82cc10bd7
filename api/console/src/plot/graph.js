// A plot's states and rules, drawn.

import { svg } from "../base/dom.js";
import { number, percent, shorten } from "../base/format.js";
import { lacking, planStates } from "./layout.js";

/** @import { PlotEdge, PlotGraph } from "callboard-api" */
/** @import { Cell } from "./layout.js" */

const [WIDTH, HEIGHT, ACROSS, DOWN, MARGIN, MOST_LINES] = [176, 94, 216, 156, 24, 4];
const KINDS = ["plan", "own", "other", "unused"];

/** @param {Cell} cell */
const corner = ({ row, column }) => [MARGIN + column * ACROSS, MARGIN + row * DOWN];

/** The four points of a curve from one box to another. @param {Cell} from @param {Cell} to */
function route(from, to) {
  const [[x1, y1], [x2, y2]] = [corner(from), corner(to)];
  const lean = Math.max(Math.min(to.column - from.column, 2), -2) * 28;
  const [start, end, gap] = [x1 + WIDTH / 2 + lean, x2 + WIDTH / 2 - lean, (DOWN - HEIGHT) / 2];
  if (to.row > from.row)
    return [
      [start, y1 + HEIGHT],
      [start, y1 + HEIGHT + gap],
      [end, y2 - gap],
      [end, y2 - 2],
    ];
  if (to.row === from.row && to.column !== from.column)
    return [
      [start + lean, y1 + HEIGHT],
      [start + lean, y1 + HEIGHT + gap],
      [end - lean, y2 + HEIGHT + gap],
      [end - lean, y2 + HEIGHT + 2],
    ];
  return [
    [x1 + WIDTH, y1 + 60],
    [x1 + WIDTH + 44, y1 + 60],
    [x2 + WIDTH + 44, y2 + 30],
    [x2 + WIDTH + 2, y2 + 30],
  ];
}

/** @param {PlotEdge[]} edges Those that lead the same way, the most telling first. @param {string} kind @param {number} probability @param {number[][]} points @param {boolean} isNamed */
function arrow(edges, kind, probability, points, isNamed) {
  const [x, y] = [0, 1].map(
    (axis) => points.reduce((sum, point, index) => sum + point[axis] * (index % 3 ? 3 : 1), 0) / 8,
  );
  const text = [
    shorten(edges[0].rule, 26),
    probability < 1 && percent(probability),
    edges.length > 1 && `+${edges.length - 1}`,
  ];
  const title = svg("title", {}, edges.map(({ rule, by }) => `${rule}, by ${by}`).join("\n"));
  return {
    line: svg(
      "path",
      { class: ["edge", kind], d: `M${points[0]} C${points.slice(1).join(" ")}`, "marker-end": `url(#head-${kind})` },
      title,
    ),
    label: isNamed && svg("text", { class: ["rule", kind], x, y }, text.filter(Boolean).join(" ")),
  };
}

/** @param {PlotGraph} graph @param {Map<number, Cell>} cells @param {(edge: PlotEdge) => boolean} follows @param {number} selected */
function arrows(graph, cells, follows, selected) {
  const way = planStates(graph);
  const leads = graph.edges.flatMap((edge, index) =>
    edge.outcomes.flatMap(({ to, probability }) => {
      const [start, end] = [cells.get(edge.from), cells.get(to)];
      if (!start || !end || !follows(edge)) return [];
      const isPlanned = graph.plan.includes(index) && way[graph.plan.indexOf(index) + 1] === to;
      const kind = isPlanned ? "plan" : !edge.chosen ? "unused" : edge.by === "self" ? "own" : "other";
      return { edge, to, probability, kind, points: route(start, end) };
    }),
  );
  leads.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
  const ways = [...Map.groupBy(leads, ({ edge, to }) => `${edge.from} ${to}`).values()];
  return ways.reverse().map((same) => {
    const { edge, kind, probability, points } = same[0];
    return arrow(
      same.map((lead) => lead.edge),
      kind,
      probability,
      points,
      kind !== "unused" || edge.from === selected,
    );
  });
}

/** @param {PlotGraph} graph @param {number} index @param {Cell} cell @param {boolean} isSelected @param {() => void} select */
function box({ states }, index, cell, isSelected, select) {
  const { atoms, value, ending } = states[index];
  const changes = [
    ...lacking(atoms, states[0].atoms).map((atom) => ["gained", `+ ${atom}`]),
    ...lacking(states[0].atoms, atoms).map((atom) => ["lost", `− ${atom}`]),
  ];
  const all = index === 0 ? atoms.map((atom) => ["held", atom]) : changes;
  const lines =
    all.length > MOST_LINES
      ? [...all.slice(0, MOST_LINES - 1), ["held", `and ${all.length - MOST_LINES + 1} more`]]
      : all;
  const name = index === 0 ? "Now" : (ending ?? `State ${index}`);
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => event.key === "Enter" && select();
  return svg(
    "g",
    {
      class: ["state", index === 0 && "present", ending && "ending"],
      transform: `translate(${corner(cell)})`,
      role: "button",
      tabindex: -1,
      "aria-label": `${name}, worth ${number(value)}`,
      "aria-current": isSelected ? "true" : null,
      "data-key": index,
      onclick: select,
      onkeydown,
    },
    svg("rect", { width: WIDTH, height: HEIGHT, rx: 9 }),
    svg("text", { class: "name", x: 11, y: 19 }, shorten(name, 15)),
    svg("text", { class: "worth", x: WIDTH - 11, y: 19 }, number(value)),
    lines.map(([kind, text], line) =>
      svg("text", { class: ["atom", kind], x: 11, y: 38 + line * 14.5 }, shorten(text, 23)),
    ),
  );
}

/**
 * @param {PlotGraph} graph @param {Map<number, Cell>} cells @param {(edge: PlotEdge) => boolean} follows
 * @param {number} selected @param {(state: number) => void} select
 */
export function drawGraph(graph, cells, follows, selected, select) {
  const corners = [...cells.values()].map(corner);
  const [width, height] = [WIDTH, HEIGHT].map(
    (size, axis) => Math.max(...corners.map((at) => at[axis])) + size + MARGIN + 12,
  );
  const heads = KINDS.map((kind) => {
    const size = { markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse" };
    return svg(
      "marker",
      { id: `head-${kind}`, class: kind, ...size, refX: 7, refY: 4.5, orient: "auto" },
      svg("path", { d: "M0 0L9 4.5L0 9z" }),
    );
  });
  const drawn = arrows(graph, cells, follows, selected);
  const boxes = [...cells].map(([state, cell]) => box(graph, state, cell, state === selected, () => select(state)));
  const layers = [drawn.map(({ line }) => line), boxes, drawn.map(({ label }) => label)];
  return svg(
    "svg",
    { width, height },
    svg("defs", {}, heads),
    layers.map((layer) => svg("g", {}, layer)),
  );
}
