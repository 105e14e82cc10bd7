// The trees that an NPC is running, with the way to each running leaf lit.

import { h } from "../base/dom.js";
import { moment, value } from "../base/format.js";
import { badge, note, prose, section } from "../parts/widgets.js";

/** @import { LayerView, Mind, NodeView } from "callboard-api" */

/** @param {NodeView} node @returns {HTMLElement} */
function branch({ kind, text, active, variables, children }) {
  const isTip = active && !children.some((child) => child.active);
  const held = Object.entries(variables ?? {})
    .filter(([, item]) => item !== null)
    .map(([name, item]) => h("span", { class: "field" }, h("i", {}, name), " ", value(item)));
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

/** @param {LayerView} layer */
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

/** The running leaf that each tree was last scrolled to. @type {WeakMap<Element, string | null>} */
const followed = new WeakMap();

/** Scrolls each tall tree to its running leaf, whenever that changes. @param {Element} page */
export function followTips(page) {
  for (const tree of page.querySelectorAll(".tree > ul")) {
    const tip = tree.querySelector(".tip > .node");
    if (!tip || followed.get(tree) === tip.textContent) continue;
    followed.set(tree, tip.textContent);
    tree.scrollTop += tip.getBoundingClientRect().top - tree.getBoundingClientRect().top - 0.7 * tree.clientHeight;
  }
}
