// What stands over the text when somebody else has been at the same item.

import { h } from "../base/dom.js";
import { icon } from "../base/icons.js";
import { button } from "../parts/widgets.js";

/** @import { Child } from "../base/dom.js" */

/** @param {string} key @param {string} text @param {Child} actions */
function notice(key, text, actions) {
  const words = h("span", { class: "grow" }, text);
  return h("div", { class: "notice", role: "alert", "data-key": key }, icon("warning"), words, actions);
}

/**
 * @param {{isDeleted: boolean, isComparing: boolean, mayPublish: boolean}} state
 * @param {{compare: () => void, takeTheirs: () => void, overwrite: () => void}} actions
 */
export function staleNotice({ isDeleted, isComparing, mayPublish }, { compare, takeTheirs, overwrite }) {
  const disabled = !mayPublish;
  if (isDeleted)
    return notice("deleted", "Somebody else has deleted this. Its text is kept here.", [
      button("Let it go", takeTheirs),
      button("Publish it again", overwrite, { disabled }),
    ]);
  if (!isComparing)
    return notice("changed", "Somebody else has changed this since you began.", button("Compare", compare));
  return notice("comparing", "Somebody else has changed this, so yours is not published.", [
    button("Take theirs", takeTheirs),
    button("Publish mine over theirs", overwrite, { disabled }),
  ]);
}

/** @param {string} tab @param {{open: () => void, discard: () => void}} actions */
export function otherDraftNotice(tab, { open, discard }) {
  return notice(tab, "Another tab has a draft of this, or had one when it was closed.", [
    button("Discard that draft", discard),
    button("Open that draft", open),
  ]);
}
