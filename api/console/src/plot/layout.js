// Where a plot's states stand: the plan straight down the first column, and all else in rows by distance.

/** @import { PlotEdge, PlotGraph } from "callboard-api" */
/** @typedef {{row: number, column: number}} Cell */

/** The states along the plan, the present one first. @param {PlotGraph} graph */
export function planStates({ states, edges, plan }) {
  const way = plan.map((edge) => edges[edge].from);
  const last = edges[plan.at(-1) ?? -1];
  if (!last) return [0];
  const ends = last.outcomes.map(({ to }) => to).filter((state) => !way.includes(state));
  return [...way, ends.reduce((best, state) => (states[state].value > states[best].value ? state : best))];
}

/**
 * @param {PlotGraph} graph
 * @param {(edge: PlotEdge) => boolean} follows Which edges to go along.
 * @param {number} most How many states to place beside the plan's; the nearest are taken.
 * @returns {Map<number, Cell>}
 */
export function layOut(graph, follows, most) {
  const way = planStates(graph);
  const cells = new Map(way.map((state, row) => [state, { row, column: 0 }]));
  /** How many columns each row has used. The first is the plan's alone. @type {number[]} */
  const widths = [];
  const leaving = Map.groupBy(graph.edges.filter(follows), (edge) => edge.from);
  // A Map's iterator also visits what is added meanwhile.
  for (const [state, { row }] of cells) {
    for (const { to } of (leaving.get(state) ?? []).flatMap((edge) => edge.outcomes)) {
      if (cells.has(to) || cells.size >= way.length + most) continue;
      cells.set(to, { row: row + 1, column: widths[row + 1] ?? 1 });
      widths[row + 1] = (widths[row + 1] ?? 1) + 1;
    }
  }
  return cells;
}

/** The atoms of `atoms` that `others` lacks; one held twice counts twice. @param {string[]} atoms @param {string[]} others */
export function lacking(atoms, others) {
  const left = [...others];
  return atoms.filter((atom) => !left.includes(atom) || !left.splice(left.indexOf(atom), 1));
}
