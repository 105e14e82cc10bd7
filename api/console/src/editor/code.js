// The text box: a plain textarea, which brings undo, selection and input methods, laid over a coloured copy.

import { h, patch } from "../base/dom.js";
import { highlight, units } from "./highlight.js";

/** @import { Mark } from "./highlight.js" */

const INDENT = "  ";

export class CodeBox {
  #copy = h("div", { class: "copy", "aria-hidden": true });
  #area = h("textarea", {
    "aria-label": "Situation, as YAML",
    wrap: "off",
    spellcheck: "false",
    autocapitalize: "off",
  });
  element = h("div", { class: "code" }, h("div", { class: "sheet" }, this.#copy, this.#area));
  /** @type {Mark[]} */
  #marks = [];
  /** The lines that the marks were made for. @type {string[]} */
  #marked = [];
  #tabLeaves = false;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#area.oninput = () => {
      this.#render();
      onChange();
    };
    this.#area.onkeydown = (event) => this.#press(event);
  }

  get text() {
    return this.#area.value;
  }

  set text(text) {
    this.#area.value = text;
    this.#area.setSelectionRange(0, 0);
    this.mark([], text);
  }

  /** @param {Mark[]} marks @param {string} text The text that they were made for. */
  mark(marks, text) {
    [this.#marks, this.#marked] = [marks, text.split("\n")];
    this.#render();
  }

  /** Puts the caret at a place. @param {{line: number, column: number}} place */
  goTo({ line, column }) {
    const lines = this.text.split("\n");
    const offset = lines
      .slice(0, line - 1)
      .reduce((sum, text) => sum + text.length + 1, units(lines[line - 1] ?? "", column - 1));
    this.#area.focus({ preventScroll: true });
    this.#area.setSelectionRange(offset, offset);
    this.#copy.children[line - 1]?.firstElementChild?.scrollIntoView({ block: "center" });
  }

  #render() {
    const lines = this.text.split("\n").map((line, index) => {
      const marks = this.#marked[index] === line ? this.#marks.filter((mark) => mark.line === index + 1) : [];
      const remark = marks[0] && h("em", {}, marks[0].message.replaceAll("`", ""));
      return h(
        "div",
        { class: ["line", marks[0] && `has-${marks[0].kind}`] },
        h("b", {}, index + 1),
        highlight(line, marks),
        remark,
      );
    });
    patch(this.#copy, lines);
    // It may have scrolled to its caret before the copy made room.
    this.#area.scrollTo(0, 0);
  }

  /** Replaces the selection as typing would, so that it can be undone. @param {string} text */
  #type(text) {
    document.execCommand("insertText", false, text);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey || event.key === "Shift") return;
    const tabLeaves = this.#tabLeaves;
    this.#tabLeaves = event.key === "Escape";
    if (event.key !== "Enter" && (event.key !== "Tab" || tabLeaves)) return;
    event.preventDefault();
    const { value, selectionStart, selectionEnd } = this.#area;
    const start = value.slice(0, selectionStart).lastIndexOf("\n") + 1;
    if (event.key === "Enter") {
      const before = value.slice(start, selectionStart);
      const isMapItem = /^ *- \w+:( |$)/.test(before);
      const depth = before.search(/[^ ]|$/) + INDENT.length * (Number(isMapItem) + Number(/:\s*$/.test(before)));
      this.#type(`\n${" ".repeat(depth)}`);
    } else if (selectionStart === selectionEnd && !event.shiftKey) this.#type(INDENT);
    else this.#shiftLines(start, event.shiftKey);
  }

  /** Indents the selected lines, or takes their indent back. @param {number} start @param {boolean} isBack */
  #shiftLines(start, isBack) {
    const { value, selectionStart, selectionEnd } = this.#area;
    const last = Math.max(selectionEnd - 1, selectionStart);
    const end = `${value}\n`.indexOf("\n", last);
    const old = value.slice(start, end);
    const lines = isBack ? old.replace(/^ {1,2}/gm, "") : old.replace(/^(?=.)/gm, INDENT);
    if (lines === old) return;
    this.#area.setSelectionRange(start, end);
    this.#type(lines);
    const caret = Math.max(selectionStart + lines.length - old.length, start);
    if (selectionStart === selectionEnd) this.#area.setSelectionRange(caret, caret);
    else this.#area.setSelectionRange(start, start + lines.length);
  }
}
