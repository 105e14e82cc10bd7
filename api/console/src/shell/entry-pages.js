// The pages that come before a world: signing in, and having no world to show.

import { h } from "../base/dom.js";
import { icon } from "../base/icons.js";
import { poll } from "../base/poll.js";
import { guideDialog } from "../guide/dialog.js";
import { button, iconButton, note } from "../parts/widgets.js";
import { request, token } from "../server/client.js";
import { createForm } from "../world/create.js";

/** @import { Children } from "../base/dom.js" */
/** @import { Grant } from "callboard-api" */

const LOOK_MILLISECONDS = 2000;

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
    h(
      "form",
      { class: "form", onsubmit },
      h("label", {}, "Token", input),
      h("button", { class: "button primary" }, "Sign in"),
    ),
    wasRefused && h("p", { class: "error", role: "alert" }, "That token is unknown, or has been revoked."),
  );
}

/** @param {Grant} grant @param {() => void} restart */
export function signOutButton({ name }, restart) {
  const signOut = () => {
    token.set(null);
    restart();
  };
  return name !== null && iconButton("leave", `Sign out (${name})`, signOut);
}

/** It makes way for a world that somebody else makes, unless the reader has begun on one. @param {Grant} grant @param {() => void} restart @param {AbortSignal} closed */
export function noWorlds(grant, restart, closed) {
  const [form, guide] = [createForm(grant), guideDialog(null)];
  let isTouched = false;
  form.addEventListener("input", () => (isTouched = true));
  const look = async () => {
    const listed = isTouched ? null : await request("GET", ["worlds"]).catch(() => null);
    if (listed?.worlds.length && !isTouched && !closed.aborted) restart();
  };
  poll(look, LOOK_MILLISECONDS, closed);
  const page = entryPage(
    grant.world === null ? "No worlds yet" : "This token's world does not exist",
    note(
      "A world holds people, places and the situations that they play. A game may also make one, and this page will notice.",
    ),
    form,
    h(
      "div",
      { class: "row apart" },
      button([icon("book"), "Read the guide"], guide.open),
      signOutButton(grant, restart),
    ),
  );
  return [page, guide.element];
}
