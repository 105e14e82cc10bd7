// Mistakes, conflicts and differences, marked in the text. They move with it as it is edited.

import { Decoration, EditorView, StateEffect, StateField } from "../vendor/codemirror.js";

/** @import { StateEffectType, Text } from "@codemirror/state" */

/**
 * @typedef {object} Mark
 * @property {number} line From 1.
 * @property {number} column From 1, in characters.
 * @property {number | null} length Null runs to the end of the line.
 * @property {"error" | "warning" | "conflict" | "difference"} kind
 * @property {string} message
 */

/** @type {StateEffectType<Mark[]>} */
export const setMarks = StateEffect.define();

/** The server counts characters, and JavaScript counts UTF-16 units. @param {Text} doc @param {number} line @param {number} column */
export function offsetOf(doc, line, column) {
  const { from, text } = doc.line(Math.min(line, doc.lines));
  return from + [...text].slice(0, column - 1).join("").length;
}

/** @param {Text} doc @param {Mark[]} marks */
function decorations(doc, marks) {
  const lines = [...Map.groupBy(marks, ({ line }) => Math.min(line, doc.lines))].map(([line, [{ kind, message }]]) => {
    const attributes = message ? { "data-remark": message.replaceAll("`", "") } : undefined;
    return Decoration.line({ class: `has-${kind}`, attributes }).range(doc.line(line).from);
  });
  const spans = marks.flatMap(({ line, column, length, kind }) => {
    const own = doc.line(Math.min(line, doc.lines));
    // A mistake just past the end, such as a missing bracket, marks the last character.
    const from = Math.max(Math.min(offsetOf(doc, line, column), own.to - 1), own.from);
    const to = length === null ? own.to : offsetOf(doc, line, column + Math.max(length, 1));
    return from < to ? Decoration.mark({ class: `mark-${kind}` }).range(from, to) : [];
  });
  return Decoration.set([...lines, ...spans], true);
}

export const marking = StateField.define({
  create: () => Decoration.none,
  update(shown, { effects, changes, newDoc }) {
    const fresh = effects.findLast((effect) => effect.is(setMarks));
    return fresh ? decorations(newDoc, fresh.value) : shown.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** The lines of a text that another has not. @param {string} text @param {string} other @returns {Mark[]} */
export function differences(text, other) {
  const left = Map.groupBy(other.split("\n"), (line) => line);
  return text
    .split("\n")
    .flatMap((line, index) =>
      left.get(line)?.pop() === undefined && line.trim()
        ? { line: index + 1, column: 1, length: null, kind: /** @type {const} */ ("difference"), message: "" }
        : [],
    );
}
