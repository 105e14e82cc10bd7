// Passing word of what an action did.

import { h } from "../base/dom.js";
import { icon } from "../base/icons.js";
import { iconButton, prose } from "./widgets.js";

export const toasts = h("div", { class: "toasts", role: "status" });

/** @param {string} text @param {"good" | "bad"} tone */
export function toast(text, tone = "good") {
  /** @type {() => void} */
  const close = () => element.remove();
  const element = h(
    "div",
    { class: "toast", style: { "--tone": `var(--${tone})` } },
    icon(tone === "good" ? "check" : "warning"),
    h("span", {}, prose(text)),
    iconButton("cross", "Dismiss", close),
  );
  toasts.replaceChildren(element);
  setTimeout(close, tone === "good" ? 4000 : 12000);
}

/** Does what the reader asked for, and tells them if it is refused. @param {() => Promise<unknown>} action */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(error instanceof Error ? error.message : String(error), "bad");
  }
}
