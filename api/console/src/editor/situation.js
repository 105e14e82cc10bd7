// One situation: its text, and publishing, reverting, deleting and starting it.

import { to } from "../base/address.js";
import { h, patch } from "../base/dom.js";
import { number } from "../base/format.js";
import { onMap } from "../parts/scenes.js";
import { attempt, toast } from "../parts/toast.js";
import { badge, button, section, swatch } from "../parts/widgets.js";
import { Refusal, nullIfMissing } from "../server/client.js";
import { CodeBox } from "./code.js";
import { isStale } from "./drafts.js";
import { previewPanel } from "./preview.js";

/** @import { Session } from "../parts/session.js" */
/** @import { SceneView } from "callboard-api" */
/** @import { Drafts } from "./drafts.js" */

/**
 * @param {Session} session @param {Drafts} drafts @param {string} name
 * @param {Record<string, unknown> | undefined} spec As the server has it.
 * @param {AbortSignal} closed
 */
export async function openSituation(session, drafts, name, spec, closed) {
  const { world } = session;
  const path = ["situations", name];
  const openDraft = async () => drafts.open(name, spec, await world.source(path).catch(nullIfMissing));
  let draft = await openDraft();
  /** When this editor last changed the stored spec. What was asked for before then is out of date. */
  let wrote = 0;
  const isEdited = () => draft.text !== draft.published;

  const code = new CodeBox(() => {
    draft.text = code.text;
    drafts.set(name, draft);
    showToolbar();
    previewer.afterTyping();
  });
  code.text = draft.text;
  const previewer = previewPanel(session, { name, code, start: (pin) => attempt(() => start(pin)) }, closed);
  const [toolbar, playing] = [h("div", { class: "toolbar" }), h("div")];

  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (!(event.ctrlKey || event.metaKey) || !["Enter", "s"].includes(event.key)) return;
    event.preventDefault();
    attempt(publish);
  };

  async function reopen() {
    const typed = code.text;
    const opened = await openDraft();
    if (code.text !== typed) return;
    draft = opened;
    code.text = draft.text;
    previewer.again();
    showToolbar();
  }

  /**
   * Writes over the version that the draft was begun from. Any other is replaced only if the designer says so.
   * @param {"PUT" | "DELETE"} method @param {string} [yaml]
   */
  async function write(method, yaml) {
    /** @type {Record<string, string>} */
    const headers = draft.etag ? { "if-match": draft.etag } : { "if-none-match": "*" };
    return world.send(method, path, { yaml, headers }).catch((error) => {
      if (!(error instanceof Refusal) || error.code !== "precondition_failed") throw error;
      const question = `Somebody else has changed “${name}” since you opened it. Overwrite that?`;
      if (!confirm(question)) throw new Error("Their version stays. Revert shows it.");
      return world.send(method, path, { yaml });
    });
  }

  async function publish() {
    const { text } = draft;
    wrote = Infinity;
    try {
      draft.etag = (await write("PUT", text)).etag;
      spec = await world.get(path);
    } finally {
      wrote = performance.now();
    }
    Object.assign(draft, { published: text, spec: JSON.stringify(spec) });
    drafts.set(name, draft);
    toast(`Published \`${name}\`.`);
    showToolbar();
    session.refresh();
  }

  /** @param {Record<string, string[]>} pin */
  async function start(pin) {
    if (isEdited()) await publish();
    const scene = await world.send("POST", ["scenes"], { json: { situation: name, pin } }).catch(async (error) => {
      if (!(error instanceof Refusal) || error.code !== "not_cast") throw error;
      previewer.again();
      // Once published, it may have started by itself.
      const { scenes } = await world.get(["scenes"], { situation: name });
      const isThatCast = (/** @type {SceneView} */ { roles }) =>
        Object.entries(pin).every(([role, ids]) => ids.every((id) => roles[role]?.includes(id)));
      return (
        scenes.find(isThatCast) ?? Promise.reject(new Error("The world has moved on, and that cast cannot start now."))
      );
    });
    location.assign(onMap(scene.id));
  }

  function revert() {
    if (!confirm(`Throw away what you have typed for “${name}”?`)) return;
    drafts.set(name, null);
    if (spec) attempt(reopen);
    else location.assign(to("situations"));
  }

  async function remove() {
    if (!confirm(`Delete “${name}” from this world? Its running scenes play on.`)) return;
    await write("DELETE");
    drafts.set(name, null);
    location.assign(to("situations"));
  }

  function showToolbar() {
    const disabled = !session.may("designer");
    const state = isEdited() ? badge(spec ? "edited" : "not published", "warn") : badge("published", "good");
    const title = disabled ? "This needs a token with the scope designer" : "Ctrl+Enter";
    patch(
      toolbar,
      h(
        "div",
        { class: "row grow" },
        h("h1", {}, name),
        state,
        isStale(draft, spec) && badge("changed on the server since", "bad"),
      ),
      isEdited() ? button(spec ? "Revert" : "Discard", revert) : button("Delete", () => attempt(remove), { disabled }),
      button("Publish", () => attempt(publish), { class: "primary", title, disabled: disabled || !isEdited() }),
    );
  }

  showToolbar();
  const [settings, ...results] = previewer.elements;
  return {
    elements: [
      h("div", { class: "stack", onkeydown }, toolbar, code.element),
      h("aside", { class: "panel", "aria-label": "Preview" }, settings, playing, results),
    ],
    /**
     * @param {Record<string, unknown> | undefined} stored @param {SceneView[]} scenes Its running ones.
     * @param {number} asked When these were asked for.
     */
    update(stored, scenes, asked) {
      if (asked > wrote) spec = stored;
      if (isStale(draft, spec) && !isEdited()) attempt(reopen);
      showToolbar();
      const links = scenes
        .slice(-6)
        .map(({ id, phase }) =>
          h("a", { class: "button", href: onMap(id) }, swatch("scene"), `Watch ${id}`, h("small", {}, phase)),
        );
      patch(
        playing,
        scenes.length > 0 && section("Playing now", number(scenes.length), h("div", { class: "row wrap" }, links)),
      );
    },
  };
}
