// One line of a spec, coloured and marked.

import { h } from "../base/dom.js";

/**
 * @typedef {object} Mark
 * @property {number} line From 1.
 * @property {number} column From 1, in characters.
 * @property {number | null} length Null runs to the end of the line.
 * @property {"error" | "warning" | "conflict"} kind
 * @property {string} message
 */

const TOKENS = new RegExp(
  [
    /(?<comment>(?<=^|\s)#.*)/,
    /(?<text>"(?:[^"\\]|\\.)*"|(?<![\p{L}\p{N}])'[^']*')/u,
    /(?<label>[\p{L}_][\p{L}\p{N}_]*(?=:(?:\s|$)))/u,
    /(?<call>[\p{L}_][\p{L}\p{N}_]*(?=\())/u,
    /(?<word>\b(?:and|or|not|in|if|else|for)\b)/,
    /(?<number>\b(?:\d+(?:\.\d+)?[smhd]?|[Tt]rue|[Ff]alse)\b)/,
    /[\p{L}\p{N}_]+/u,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gu",
);

/** The server counts characters, and JavaScript counts UTF-16 units. @param {string} line @param {number} characters */
export function units(line, characters) {
  return [...line].slice(0, characters).join("").length;
}

/** @param {string} line @param {Mark[]} marks Those on this line. */
export function highlight(line, marks) {
  const spans = [...line.matchAll(TOKENS)].flatMap(({ 0: text, index, groups = {} }) => {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
    return kind ? { from: index, to: index + text.length, kind } : [];
  });
  for (const { column, length, kind } of marks) {
    // A mistake just past the end, such as a missing bracket, marks the last character.
    const from = Math.min(units(line, column - 1), units(line, Math.max([...line].length - 1, 0)));
    spans.push({
      from,
      to: length === null ? line.length : units(line, column - 1 + Math.max(length, 1)),
      kind: `mark-${kind}`,
    });
  }
  const cuts = [...new Set([0, line.length, ...spans.flatMap(({ from, to }) => [from, to])])].sort((a, b) => a - b);
  return cuts.slice(1).map((to, index) => {
    const kinds = spans.filter((span) => span.from < to && span.to > cuts[index]).map(({ kind }) => kind);
    const text = line.slice(cuts[index], to);
    return kinds.length ? h("span", { class: kinds }, text) : text;
  });
}
