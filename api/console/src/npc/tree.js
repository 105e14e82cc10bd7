// The trees that an NPC is running, with the way to each running leaf lit.

import { h } from "../base/dom.js";
import { moment, value } from "../base/format.js";
import { badge, note, prose, section } from "../parts/widgets.js";

/** @import { Layer, Mind, TreeNode } from "../server/types.js" */

/** @param {TreeNode} node @returns {HTMLElement} */
function branch({ kind, text, active, variables, children }) {
  const isTip = active && !children.some((child) => child.active);
  const held = Object.entries(variables ?? {}).map(([name, item]) =>
    h("span", { class: "field" }, h("i", {}, name), " ", value(item)),
  );
  const row = h(
    "div",
    { class: "node" },
    h("b", {}, kind),
    text && h("code", {}, text),
    held,
    isTip && h("em", {}, "running"),
  );
  return h(
    "li",
    { class: [active && "active", isTip && "tip"] },
    row,
    children.length > 0 && h("ul", {}, children.map(branch)),
  );
}

/** @param {Layer} layer */
function layerOf({ source, name, role, overlay, stopping, tree }) {
  const marks = [overlay && badge("overlay"), stopping && badge("stopping", "warn")];
  const title = h("div", { class: "row" }, badge(source, source), h("b", {}, name), role && `as ${role}`, marks);
  return h("div", { class: "tree", style: { "--tone": `var(--${source})` } }, title, h("ul", {}, branch(tree)));
}

/** @param {Mind} mind */
export function treeSection({ layers, last_failure: failure }) {
  const failed =
    failure &&
    h(
      "small",
      { title: failure.node },
      `Last failure, ${moment(failure.time)}, in `,
      h("code", {}, failure.tree),
      ": ",
      prose(failure.reason),
    );
  return section("Live tree", null, layers.length ? layers.map(layerOf) : note("No tree is running."), failed);
}
