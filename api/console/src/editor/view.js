// The editor: the items of one section of content, and the text of the one that is open.

import { to, toItem } from "../base/address.js";
import { h, patch } from "../base/dom.js";
import { number, words } from "../base/format.js";
import { icon } from "../base/icons.js";
import { matches } from "../base/search.js";
import { badge, blank, button, itemList, listItem, note, searchBox } from "../parts/widgets.js";
import { servedJson } from "../server/client.js";
import { Drafts } from "./drafts.js";
import { openItem } from "./item.js";
import { DOCUMENT, Schema } from "./schema.js";

/** @import { MakeView, Session } from "../parts/session.js" */
/** @import { SceneView } from "callboard-api" */
/** @import { Knowledge } from "./complete.js" */

const MOST_LISTED = 300;
/** These come first, and the rest in the order of the schema. */
const FIRST_SECTIONS = ["situations", "entities", "links"];
/** @type {Schema | undefined} */
let schema;

/** @param {string} section */
const titleOf = (section) => words(section).replace(/^./, (letter) => letter.toUpperCase());

/** @param {Session} session @param {Schema} schema @param {string} section */
function welcome(session, schema, section) {
  const isSituation = section === "situations";
  const known = section === "settings" ? [...schema.keys([section]).keys()] : [];
  const input = h("input", {
    required: true,
    pattern: ".*\\S.*",
    placeholder: isSituation ? "late_night_toast" : "a name",
    "aria-label": isSituation ? "Name of a new situation" : "Name of a new item",
    autocomplete: "off",
    list: "known-names",
  });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    location.assign(toItem(section === "links" ? "link_types" : section, input.value.trim()));
  };
  const about = isSituation
    ? "Beside its text you see who could play it now, or why nobody can and what would change that."
    : section === "links"
      ? "Open a link type to edit its links, or name a new type."
      : schema.sections.get(section);
  const page = blank("pen", isSituation ? "Open a situation, or write one" : titleOf(section), about);
  const options = known.map((value) => h("option", { value }));
  page.append(
    h("form", { class: "row", onsubmit }, input, h("button", { class: "button primary" }, "Create")),
    h("datalist", { id: "known-names" }, options),
    h(
      "div",
      { class: "row wrap ways" },
      button([icon("book"), "Read the guide"], session.openGuide),
      h("a", { class: "button", href: toItem(DOCUMENT, "pasted") }, "Paste a document"),
      h("a", { class: "button", href: to("world") }, "Import or save files"),
    ),
  );
  return page;
}

/** @type {MakeView} */
export function editorView(session, closed) {
  const { world } = session;
  const drafts = new Drafts(world.id);
  let [section, name, filter, closer, isShown] = ["", "", "", new AbortController(), false];
  /** @type {Awaited<ReturnType<typeof openItem>> | undefined} */
  let editor;
  /** @type {Knowledge} */
  let knowledge;
  const listed = () => (section === DOCUMENT ? "situations" : section);

  const list = itemList("Items");
  /** @param {string} text */
  const narrow = (text) => {
    filter = text;
    session.refresh();
  };
  const picker = h("select", { "aria-label": "Section", onchange: () => location.assign(toItem(picker.value)) });
  const add = h("a", { class: "button square", title: "New", "aria-label": "New" }, icon("plus"));
  const tools = h("div", { class: "toolbar" }, picker, searchBox("Filter", narrow, { asTyped: true }), add);
  const side = h("div", { class: "side" }, tools, list);
  const element = h("div", { class: "view editor" }, side);

  /** @param {Node[]} nodes */
  function showBesideList(...nodes) {
    while (side.nextSibling) side.nextSibling.remove();
    element.append(...nodes);
  }

  /** @param {Map<string, SceneView[]>} running */
  function showList(running) {
    const { sections, more_entities: moreEntities } = knowledge.outline;
    const order = [...new Set([...FIRST_SECTIONS, ...knowledge.schema.sections.keys()])];
    const option = (/** @type {string} */ value) => {
      const count = sections[value].length + (value === "entities" ? moreEntities : 0);
      return h("option", { value, "data-key": value }, titleOf(value), count > 0 && ` (${number(count)})`);
    };
    patch(picker, order.map(option));
    if (picker.value !== listed() && !picker.matches(":focus")) picker.value = listed();
    add.href = toItem(listed());
    const edited = drafts.names(listed());
    const all = [...new Set([...(sections[listed()] ?? []), ...edited, section === listed() ? name : ""])];
    const found = matches(all.filter(Boolean).sort(), filter, (other) => other);
    const items = found.slice(0, MOST_LISTED).map((other) => {
      const playing = listed() === "situations" && running.get(other)?.length;
      const marks = [edited.includes(other) && badge("draft", "warn"), !!playing && badge(number(playing), "scene")];
      const isOpen = other === name && section === listed();
      return listItem(toItem(listed(), other), isOpen, h("span", { class: "grow" }, other), marks);
    });
    const documents = [...new Set(drafts.names(DOCUMENT))].map((other) => {
      const label = h("span", { class: "grow" }, `document: ${other}`);
      return listItem(toItem(DOCUMENT, other), section === DOCUMENT && other === name, label, badge("draft", "warn"));
    });
    const more = found.length - items.length + (listed() === "entities" ? moreEntities : 0);
    patch(list, documents, items, more > 0 && note(`and ${number(more)} more: filter to find them`));
  }

  return {
    element,
    open({ item, options }) {
      closer.abort();
      [section, name, editor, closer, isShown] = [
        options.get("in") ?? "situations",
        item,
        undefined,
        new AbortController(),
        false,
      ];
      picker.value = listed();
      showBesideList();
    },
    async refresh() {
      // Another item may be chosen meanwhile.
      const signal = AbortSignal.any([closed, closer.signal]);
      schema ??= new Schema(await servedJson("schema.json"));
      const [outline, { scenes }, content] = await Promise.all([
        world.get(["outline"], { entity: section === "entities" ? filter : null }),
        world.get(["scenes"]),
        isShown ? knowledge.content : world.get(["content"]),
      ]);
      if (signal.aborted) return;
      knowledge = { schema, outline, content };
      const running = Map.groupBy(/** @type {SceneView[]} */ (scenes), (scene) => scene.situation);
      showList(running);
      if (!isShown) {
        const isKnown = section === DOCUMENT || schema.sections.has(section);
        const opened =
          name && isKnown ? await openItem(session, { section, name }, () => knowledge, signal) : undefined;
        if (signal.aborted) return;
        [editor, isShown] = [opened, true];
        const otherwise = () =>
          isKnown
            ? welcome(session, knowledge.schema, listed())
            : blank("pen", "No such section", "Choose one on the left.");
        showBesideList(...(editor?.elements ?? [otherwise()]));
      }
      await editor?.refresh((section === "situations" && running.get(name)) || []);
    },
  };
}
