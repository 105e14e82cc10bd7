// The pages that come before a world: signing in, and having no world to show.

import { h } from "../base/dom.js";
import { note } from "../parts/widgets.js";
import { token } from "../server/client.js";

/** @import { Children } from "../base/dom.js" */

export function brand() {
  return h("span", { class: "brand" }, h("img", { src: "console/icon.svg", alt: "" }), h("b", {}, "Callboard"));
}

/** @param {string} title @param {Children} children */
export function entryPage(title, ...children) {
  return h("main", { class: "entry-page" }, h("div", { class: "card" }, brand(), h("h1", {}, title), children));
}

/** @param {boolean} wasRefused @param {() => void} retry */
export function signIn(wasRefused, retry) {
  const input = h("input", {
    type: "password",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
    autocomplete: "off",
    placeholder: "cb_…",
  });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    token.set(input.value.trim());
    retry();
  };
  return entryPage(
    "Sign in",
    note("This server needs a token. ", h("code", {}, "callboard token create"), " makes one."),
    h("form", { onsubmit }, h("label", {}, "Token", input), h("button", { class: "button primary" }, "Sign in")),
    wasRefused && h("p", { class: "error", role: "alert" }, "That token is unknown, or has been revoked."),
  );
}

export function noWorlds() {
  return entryPage(
    "No worlds yet",
    note("Start the server with some content, or have your game make a world. This page will notice."),
    h("pre", {}, "callboard new my-town\ncallboard serve --load my-town --clock 20"),
  );
}
