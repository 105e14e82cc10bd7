// Keyboard shortcuts, and the dialog that lists them.

import { h } from "../base/dom.js";
import { facts, iconButton } from "../parts/widgets.js";

/** @type {[string[], string][]} */
const HELP = [
  [["1", "…", "6"], "Go to a view"],
  [["/"], "Search or filter in this view"],
  [["P"], "Pause or resume the clock"],
  [["[", "]"], "Slower, faster"],
  [["G"], "Read the guide"],
  [["T"], "Light or dark"],
  [["↑", "↓"], "Move through a list"],
  [["←", "↑", "→", "↓"], "Map: pan"],
  [["+", "−", "0"], "Map: zoom in, zoom out, show all"],
  [["N"], "Map: select the next NPC in sight"],
  [["Enter"], "Map: open the selected NPC's page"],
  [["Ctrl", "Enter"], "Editor: publish"],
  [["Ctrl", "Space"], "Editor: complete"],
  [["Tab"], "Editor: indent; after Esc, leave the text"],
];

export function helpDialog() {
  const close = iconButton("cross", "Close", () => dialog.close());
  const rows = facts(
    HELP.map(([keys, meaning]) => [keys.map((key) => (key === "…" ? " … " : h("kbd", {}, key))), meaning]),
  );
  const dialog = h("dialog", { "aria-label": "Keyboard" }, h("header", {}, h("h2", {}, "Keyboard"), close), rows);
  return dialog;
}

/** Binds single keys, which do nothing while the reader types. @param {Record<string, () => void>} actions @param {AbortSignal} signal */
export function bindKeys(actions, signal) {
  /** @param {KeyboardEvent} event */
  const listener = (event) => {
    // Left to itself, the list of speeds would take a digit for the start of one.
    const isTyping =
      event.target instanceof Element && event.target.closest("input, .code, select:not(.speed), dialog");
    // Many layouts type a bracket with AltGr, which Windows reports as Ctrl and Alt.
    const isChord = event.metaKey || event.ctrlKey !== event.altKey;
    const key = event.key.toLowerCase();
    if (isTyping || isChord || !Object.hasOwn(actions, key)) return;
    event.preventDefault();
    actions[key]();
  };
  document.addEventListener("keydown", listener, { signal });
}
