// An entity's links, as a star with it in the middle.

import { to } from "../base/address.js";
import { h, svg } from "../base/dom.js";
import { number, plural, shorten } from "../base/format.js";
import { note, section, swatch } from "../parts/widgets.js";

/** @import { Link } from "callboard-api" */

const [MOST_NEIGHBOURS, REACH, WIDTH, HEIGHT, TONES] = [28, 118, 460, 310, 8];

/**
 * @param {string} id @param {string} other @param {Link[]} links Those between the two. @param {number} angle
 * @param {{tone: (type: string) => string, symmetric: Set<string>}} types
 */
function spoke(id, other, links, angle, { tone, symmetric }) {
  const lines = links.map(({ from, type, to, weight }, index) => {
    const aside = (index - (links.length - 1) / 2) * 4;
    const [tip, way] = from === id ? [REACH - 9, -1] : [26, 1];
    const head = symmetric.has(type) ? "" : `M${tip + 7 * way} ${aside - 3.5}L${tip} ${aside}l${7 * way} 3.5`;
    const style = { stroke: `var(--${tone(type)})`, "stroke-width": 1 + Math.min(Math.abs(weight ?? 1), 1.2) };
    return svg(
      "path",
      { d: `M26 ${aside}H${REACH - 9}${head}`, style },
      svg("title", {}, `${from} ${type} ${to}, weight ${number(weight ?? 1)}`),
    );
  });
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const anchor = Math.abs(cos) < 0.1 ? "middle" : cos > 0 ? "start" : "end";
  const place = {
    x: (REACH + 11) * cos,
    y: (REACH + 12) * sin + (anchor === "middle" ? 4 * sin : 0),
    "text-anchor": anchor,
  };
  const title = `${other}: ${links.map(({ type }) => type).join(", ")}`;
  const dot = svg("circle", { cx: REACH * cos, cy: REACH * sin, r: 5 });
  return [
    svg("g", { transform: `rotate(${(angle * 180) / Math.PI})` }, lines),
    svg(
      "a",
      { href: to("people", other), "aria-label": title },
      svg("title", {}, title),
      dot,
      svg("text", place, shorten(other, 15)),
    ),
  ];
}

/** @param {string} id @param {Link[]} links @param {Set<string>} symmetric The link types that have no direction. */
export function linksSection(id, links, symmetric) {
  if (!links.length) return section("Links", null, note("None."));
  const types = [...new Set(links.map(({ type }) => type))].sort();
  const tone = (/** @type {string} */ type) => `series-${types.indexOf(type) % TONES}`;
  const neighbours = [...Map.groupBy(links, (link) => (link.from === id ? link.to : link.from))];
  const shown = neighbours.sort(([, a], [, b]) => b.length - a.length).slice(0, MOST_NEIGHBOURS);
  shown.sort(([, a], [, b]) => a[0].type.localeCompare(b[0].type));
  const spokes = shown.map(([other, own], index) =>
    spoke(id, other, own, (2 * Math.PI * index) / shown.length, { tone, symmetric }),
  );
  const middle = [
    svg("circle", { class: "self", r: 23 }),
    svg("text", { class: "self", "text-anchor": "middle" }, shorten(id, 6)),
  ];
  // One or two spokes lie level.
  const height = shown.length > 2 ? HEIGHT : 60;
  const star = svg(
    "svg",
    { class: "star", viewBox: `${-WIDTH / 2} ${-height / 2} ${WIDTH} ${height}` },
    spokes,
    middle,
  );
  const key = h(
    "div",
    { class: "row wrap key" },
    types.map((type) => h("span", { class: "row" }, swatch(tone(type)), type)),
  );
  const cut = shown.length < neighbours.length ? `; ${shown.length} of ${neighbours.length} neighbours shown` : "";
  return section("Links", plural(links.length, "link") + cut, star, key);
}
