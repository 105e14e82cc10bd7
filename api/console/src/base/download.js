import { h } from "./dom.js";

/** Long enough for the browser to have begun saving. */
const KEPT_MILLISECONDS = 60_000;

/** Has the browser save a file. @param {string} name @param {Blob | string} content */
export function download(name, content) {
  const url = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), KEPT_MILLISECONDS);
}
