// As much of Markdown as the guide uses.

import { h } from "../base/dom.js";

/** @import { Child } from "../base/dom.js" */

/** The other pages of the manual are not served, so a link is only its words. @param {string} text @returns {Child[]} */
function inline(text) {
  return text.split(/(`[^`]*`|\*\*[^*]+\*\*|\[[^\]]+\]\([^)]*\))/).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith("`")) return h("code", {}, part.slice(1, -1));
    return part.startsWith("*") ? h("b", {}, part.slice(2, -2)) : inline(part.slice(1, part.indexOf("](")));
  });
}

/** @param {string} text */
function block(text) {
  const heading = /^(#+) (.*)/.exec(text);
  if (heading) return h(heading[1].length > 1 ? "h3" : "h1", {}, inline(heading[2]));
  if (text.startsWith("- ")) {
    const items = text.slice(2).split("\n- ");
    return h(
      "ul",
      {},
      items.map((item) => h("li", {}, inline(item))),
    );
  }
  if (!text.startsWith("|")) return h("p", {}, inline(text));
  const rows = text.split("\n").filter((line) => !line.startsWith("|-"));
  const cells = (/** @type {string} */ row, /** @type {number} */ index) =>
    row
      .slice(1, -1)
      .split("|")
      .map((cell) => h(index ? "td" : "th", {}, inline(cell.trim())));
  return h(
    "table",
    {},
    rows.map((row, index) => h("tr", {}, cells(row, index))),
  );
}

/** @param {string} text @param {(code: string, language: string) => Child} example Shows a block of code. */
export function markdown(text, example) {
  return text.split(/^```(.*\n[^]*?)^```$/m).map((part, index) => {
    if (index % 2) return example(part.slice(part.indexOf("\n") + 1), part.slice(0, part.indexOf("\n")));
    return part.split(/\n{2,}/).flatMap((lines) => (lines.trim() ? block(lines.trim()) : []));
  });
}
