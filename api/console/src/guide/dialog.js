// The guide to writing situations, whose examples open in the editor.

import { h } from "../base/dom.js";
import { attempt } from "../parts/toast.js";
import { button, iconButton } from "../parts/widgets.js";
import { served } from "../server/client.js";
import { markdown } from "./markdown.js";

/** @param {((name: string, text: string) => void) | null} edit Opens a document in the editor. Null where there is no world. */
export function guideDialog(edit) {
  const article = h("article", { tabindex: 0 });
  const close = iconButton("cross", "Close", () => element.close());
  const element = h(
    "dialog",
    { class: "guide", "aria-label": "Guide" },
    h("header", {}, h("h2", {}, "Guide"), close),
    article,
  );
  let [count, scrolled] = [0, 0];
  article.onscroll = () => (scrolled = element.open ? article.scrollTop : scrolled);

  /** @param {string} code @param {string} language */
  function example(code, language) {
    const isContent = edit && language === "yaml" && !code.startsWith("scenarios:");
    const name = isContent ? `guide-${++count}` : "";
    const open = () => (element.close(), edit?.(name, code));
    return h("figure", {}, h("pre", {}, code), isContent && button("Open in the editor", open));
  }

  const open = () =>
    attempt(async () => {
      if (!article.hasChildNodes()) {
        const text = await (await served("console/guide.md")).text();
        article.replaceChildren(h("div", {}, markdown(text.replaceAll("\r\n", "\n"), example)));
      }
      element.showModal();
      article.scrollTop = scrolled;
    });
  return { element, open };
}
