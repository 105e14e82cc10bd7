// The text box, which is CodeMirror.

import { h } from "../base/dom.js";
import {
  Annotation,
  EditorState,
  EditorView,
  acceptCompletion,
  autocompletion,
  defaultKeymap,
  drawSelection,
  history,
  historyKeymap,
  indentLess,
  indentMore,
  indentUnit,
  keymap,
  lineNumbers,
  search,
  searchKeymap,
  toggleComment,
} from "../vendor/codemirror.js";
import { theme } from "./code-theme.js";
import { highlighting } from "./highlight.js";
import { marking, offsetOf, setMarks } from "./marks.js";

/** @import { CompletionSource } from "@codemirror/autocomplete" */
/** @import { Mark } from "./marks.js" */

const INDENT = "  ";
/** On a change that the designer did not type. */
const putByConsole = Annotation.define();

/** Starts a line as deep as what follows in YAML would be. @param {EditorView} view */
function newLine(view) {
  const { from } = view.state.selection.main;
  const before = view.state.sliceDoc(view.state.doc.lineAt(from).from, from);
  const isMapItem = /^ *- \w+:( |$)/.test(before);
  const depth = before.search(/[^ ]|$/) + INDENT.length * (Number(isMapItem) + Number(/:\s*$/.test(before)));
  view.dispatch(view.state.replaceSelection(`\n${" ".repeat(depth)}`), { scrollIntoView: true, userEvent: "input" });
  return true;
}

/**
 * Types over a selection. Left to the browser, that copies the selection's colour as an inline style, which the policy forbids.
 * @param {InputEvent} event @param {EditorView} view
 */
function beforeinput({ inputType, data, isComposing }, view) {
  if (inputType !== "insertText" || !data || isComposing || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data), { scrollIntoView: true, userEvent: "input.type" });
  return true;
}

export class CodeBox {
  element = h("div", { class: "code" });
  #view;

  /**
   * @param {string} text @param {string} label @param {AbortSignal} closed
   * @param {{onChange: () => void, complete: CompletionSource}} [editing] Without this it is read-only.
   */
  constructor(text, label, closed, editing) {
    const keys = [
      { key: "Enter", run: newLine },
      {
        key: "Tab",
        run: (/** @type {EditorView} */ view) => acceptCompletion(view) || indentMore(view),
        shift: indentLess,
      },
      { key: "Mod-/", run: toggleComment },
      // That one publishes.
      ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
      ...historyKeymap,
    ];
    const edits = editing && [
      history(),
      autocompletion({ override: [editing.complete], icons: false }),
      keymap.of(keys),
      EditorView.domEventHandlers({ beforeinput }),
      EditorView.updateListener.of(({ docChanged, transactions }) => {
        if (docChanged && !transactions.some((one) => one.annotation(putByConsole))) editing.onChange();
      }),
    ];
    const extensions = [
      edits ?? EditorState.readOnly.of(true),
      [lineNumbers(), drawSelection(), search({ top: true }), keymap.of(searchKeymap)],
      [theme, highlighting, marking, indentUnit.of(INDENT)],
      EditorState.languageData.of(() => [{ commentTokens: { line: "#" } }]),
      EditorView.contentAttributes.of({ "aria-label": label }),
    ];
    // In a shadow root CodeMirror adopts its styles. Elsewhere it would write a <style>, which the policy forbids.
    const root = this.element.attachShadow({ mode: "open" });
    this.#view = new EditorView({ doc: text, extensions, root, parent: root });
    closed.addEventListener("abort", () => this.#view.destroy());
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  /** It can be undone. */
  set text(text) {
    if (text === this.text) return;
    const changes = { from: 0, to: this.#view.state.doc.length, insert: text };
    this.#view.dispatch({ changes, effects: setMarks.of([]), annotations: putByConsole.of(true) });
  }

  /** @param {Mark[]} marks @param {string} text The text that they were made for. */
  mark(marks, text) {
    if (text === this.text) this.#view.dispatch({ effects: setMarks.of(marks) });
  }

  /** Puts the caret at a place. @param {{line: number, column: number}} place */
  goTo({ line, column }) {
    const anchor = offsetOf(this.#view.state.doc, line, column);
    this.#view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.#view.focus();
  }
}
