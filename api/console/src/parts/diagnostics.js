import { h } from "../base/dom.js";
import { number } from "../base/format.js";
import { icon } from "../base/icons.js";
import { button, note, prose, section } from "./widgets.js";

/** @import { Diagnostic } from "callboard-api" */

const MOST_LISTED = 50;

/** @param {Diagnostic[]} diagnostics @param {(place: {line: number, column: number}) => void} [goTo] */
export function diagnosticList(diagnostics, goTo) {
  const rows = diagnostics.slice(0, MOST_LISTED).map(({ severity, message, hint, file, line, column, path, code }) => {
    const place = line ? [file, line, column].filter(Boolean).join(":") : path;
    const text = h("span", { class: "grow" }, prose(message), hint && h("small", {}, prose(hint)));
    const label = [icon(severity === "error" ? "cross" : "warning"), text, h("span", { class: "muted" }, place)];
    const props = { class: `diagnostic ${severity}`, title: code };
    return h(
      "li",
      {},
      button(label, () => line && goTo?.({ line, column: column ?? 1 }), props),
    );
  });
  const more = diagnostics.length > rows.length && note(`and ${number(diagnostics.length - rows.length)} more`);
  return rows.length > 0 && section("Diagnostics", number(diagnostics.length), h("ul", { class: "cards" }, rows), more);
}
