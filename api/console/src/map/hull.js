/** @import { Point } from "./camera.js" */

/** The corners of the least convex shape round some points, by Andrew's monotone chain. @param {Point[]} points */
export function hull(points) {
  if (points.length < 3) return points;
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  /** @param {Point} a @param {Point} b @param {Point} c */
  const turnsLeft = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
  /** @param {Point[]} run */
  const side = (run) => {
    /** @type {Point[]} */
    const chain = [];
    for (const point of run) {
      while (chain.length > 1 && !turnsLeft(chain[chain.length - 2], chain[chain.length - 1], point)) chain.pop();
      chain.push(point);
    }
    return chain.slice(0, -1);
  };
  return [...side(sorted), ...side(sorted.toReversed())];
}
