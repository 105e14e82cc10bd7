// The situation editor: the list of situations, and the editor of the one that is open.

import { to } from "../base/address.js";
import { h, patch } from "../base/dom.js";
import { number } from "../base/format.js";
import { icon } from "../base/icons.js";
import { badge, blank, itemList, listItem, searchBox } from "../parts/widgets.js";
import { openSituation } from "./situation.js";
import { Drafts } from "./drafts.js";

/** @import { MakeView } from "../parts/session.js" */
/** @import { SceneView } from "callboard-api" */

function welcome() {
  const input = h("input", {
    required: true,
    placeholder: "late_night_toast",
    "aria-label": "Name of a new situation",
    autocomplete: "off",
  });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    location.assign(to("situations", input.value.trim()));
  };
  const page = blank(
    "pen",
    "Open a situation, or write one",
    "Beside its text you see who could play it now, or why nobody can and what would change that.",
  );
  page.append(h("form", { class: "row", onsubmit }, input, h("button", { class: "button primary" }, "Create")));
  return page;
}

/** @type {MakeView} */
export function editorView(session, closed) {
  const drafts = new Drafts(session.world.id);
  let [name, filter, closer] = ["", "", new AbortController()];
  /** @type {Awaited<ReturnType<typeof openSituation>> | undefined} */
  let editor;

  const list = itemList("Situations");
  /** @param {string} text */
  const narrow = (text) => {
    filter = text.toLowerCase();
    session.refresh();
  };
  const add = h("a", { class: "button square", href: to("situations"), title: "New situation" }, icon("plus"));
  const side = h(
    "div",
    { class: "side" },
    h("div", { class: "toolbar" }, searchBox("Filter", narrow, { asTyped: true }), add),
    list,
  );
  const element = h("div", { class: "view editor" }, side);

  /** @param {Node[]} nodes */
  function showBesideList(...nodes) {
    while (side.nextSibling) side.nextSibling.remove();
    element.append(...nodes);
  }

  return {
    element,
    open({ item }) {
      closer.abort();
      [name, editor, closer] = [item, undefined, new AbortController()];
      showBesideList(...(name ? [] : [welcome()]));
    },
    async refresh() {
      const asked = performance.now();
      const [content, { scenes }] = await Promise.all([session.world.get(["content"]), session.world.get(["scenes"])]);
      const specs = new Map(Object.entries(content.situations ?? {}));
      const running = Map.groupBy(/** @type {SceneView[]} */ (scenes), (scene) => scene.situation);
      const edited = drafts.unpublished();
      const names = [...new Set([...specs.keys(), ...edited, name])].filter(
        (other) => other && other.toLowerCase().includes(filter),
      );
      const items = names.sort().map((other) => {
        const playing = running.get(other)?.length;
        const marks = [edited.includes(other) && badge("draft", "warn"), playing && badge(number(playing), "scene")];
        return listItem(to("situations", other), other === name, h("span", { class: "grow" }, other), marks);
      });
      patch(list, items);
      if (name && !editor) {
        const signal = AbortSignal.any([closed, closer.signal]);
        const opened = await openSituation(session, drafts, name, specs.get(name), signal);
        // Another situation may have been chosen meanwhile.
        if (signal.aborted) return;
        editor = opened;
        showBesideList(...editor.elements);
      }
      editor?.update(specs.get(name), running.get(name) ?? [], asked);
    },
  };
}
