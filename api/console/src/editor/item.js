// One item of content: its text, and publishing, reverting, deleting and starting it.

import { toItem } from "../base/address.js";
import { h, patch } from "../base/dom.js";
import { download } from "../base/download.js";
import { number, plural, words } from "../base/format.js";
import { onMap } from "../parts/scenes.js";
import { attempt, toast } from "../parts/toast.js";
import { badge, button, iconButton, prose, section as panelSection, swatch } from "../parts/widgets.js";
import { Refusal, nullIfMissing } from "../server/client.js";
import { CodeBox } from "./code.js";
import { completer } from "./complete.js";
import { Drafts } from "./drafts.js";
import { differences } from "./marks.js";
import { otherDraftNotice, staleNotice } from "./notices.js";
import { previewPanel } from "./preview.js";
import { Publisher } from "./publisher.js";
import { DOCUMENT } from "./schema.js";
import { emptyHint, template } from "./templates.js";
import { asDocument, asYaml } from "./yaml.js";

/** @import { Session } from "../parts/session.js" */
/** @import { ContentItem, SceneView } from "callboard-api" */
/** @import { Knowledge } from "./complete.js" */
/** @import { Start } from "./publisher.js" */

const MOST_NAMED = 4;

/**
 * @param {Session} session @param {{section: string, name: string}} item @param {() => Knowledge} know
 * @param {AbortSignal} closed
 */
export async function openItem(session, { section, name }, know, closed) {
  const [{ world }, { schema }] = [session, know()];
  const [drafts, publisher] = [new Drafts(world.id), new Publisher(session, schema, section, name)];
  /** @returns {Promise<ContentItem | null>} */
  const read = async () => (section === DOCUMENT ? null : world.get(["items", section, name]).catch(nullIfMissing));
  let stored = await read();
  const fresh = () => {
    const text = stored ? asYaml(stored.text) : template(schema, section, name);
    return { text, base: text, version: stored?.version ?? null };
  };
  let draft = drafts.get(section, name) ?? fresh();
  /** When this editor last wrote. What was asked for before then is out of date. */
  let wrote = 0;
  let isComparing = false;
  const isTyped = () => draft.text.trimEnd() !== draft.base.trimEnd();
  const isStale = () => draft.version !== (stored?.version ?? null);
  const isPublished = () => !isTyped() && stored !== null;
  const save = () => drafts.set(section, name, isTyped() || (isStale() && !stored) ? draft : null);

  const code = new CodeBox(draft.text, "Text, as YAML", closed, {
    complete: completer(section, name, know),
    onChange() {
      draft.text = code.text;
      save();
      render();
      previewer.afterTyping();
    },
  });
  const theirs = new CodeBox("", "Their version", closed);
  const carry = (/** @type {string} */ fork) => {
    new Drafts(fork).set(section, name, isPublished() ? null : draft);
    return toItem(section, name, fork);
  };
  const previewer = previewPanel(
    session,
    { publisher, code, carry, start: (cast) => write(() => start(cast)) },
    closed,
  );
  const [toolbar, notices, hint, playing] = [h("div", { class: "toolbar" }), h("div"), h("p"), h("div")];
  const pane = (/** @type {string} */ title, /** @type {CodeBox} */ box) =>
    h("div", { class: "pane" }, h("h4", {}, title), box.element);
  const panes = h("div", { class: "panes" }, pane("Theirs", theirs), pane("Yours", code));

  /** @param {typeof draft} other */
  function show(other) {
    [draft, isComparing] = [other, false];
    code.text = draft.text;
    save();
    render();
    previewer.again();
  }

  /** Makes one write at a time. If somebody else has got there first, it shows what they did. @param {() => Promise<unknown>} action */
  async function write(action) {
    if (wrote === Infinity) return;
    wrote = Infinity;
    await attempt(() =>
      action().catch(async (error) => {
        previewer.again();
        if (!(error instanceof Refusal) || error.code !== "precondition_failed") throw error;
        stored = await read();
        isComparing = isStale();
        if (!isComparing || !isTyped()) throw error;
      }),
    );
    wrote = performance.now();
    render();
    session.refresh();
  }

  /** @param {Start} [scene] */
  async function publish(scene, version = draft.version) {
    const { text } = draft;
    const reply = await publisher.publish(text, version, scene);
    const warnings = reply.diagnostics.length ? `, with ${plural(reply.diagnostics.length, "warning")}` : "";
    if (!publisher.isDocument(text)) {
      Object.assign(draft, { base: text, version: reply.items[0].version ?? null });
      [stored, isComparing] = [{ text, version: draft.version ?? "" }, false];
      save();
      previewer.again();
      toast(`Published \`${name}\`${warnings}.`);
      return reply;
    }
    const given = [...Map.groupBy(reply.items, (item) => item.section)].map(([other, own]) =>
      reply.items.length > MOST_NAMED ? words(other) : own.map((item) => `\`${item.name}\``).join(", "),
    );
    toast(`Published ${given.join(", ") || "nothing"}${warnings}.`);
    stored = await read();
    if (draft.text !== text) return reply;
    show(fresh());
    const situation = reply.items.findLast((item) => item.section === "situations");
    const isElsewhere = section === DOCUMENT || (situation && !reply.items.some((item) => publisher.isOwn(item)));
    if (isElsewhere && !scene && !closed.aborted) location.assign(toItem("situations", situation?.name));
    return reply;
  }

  /** @param {Required<Start>} cast */
  async function start(cast) {
    const begin = async (/** @type {Start} */ json) =>
      isPublished() ? world.send("POST", ["scenes"], { json }) : (await publish(json)).scene;
    const { scene, isAsShown } = await publisher.start(cast, begin);
    if (!isAsShown) toast("The cast that was shown is no longer free, so it has started with another.");
    session.started = scene;
    location.assign(onMap(scene.id));
  }

  function revert() {
    if (isTyped() && !confirm(`Throw away what you have typed for “${name}”?`)) return;
    show(fresh());
    if (!stored) location.assign(toItem(section === DOCUMENT ? "situations" : section));
  }

  async function remove() {
    const what = section === "links" ? `every link of the type “${name}” that content has given` : `“${name}”`;
    if (!confirm(`Delete ${what} from this world?`)) return;
    await publisher.remove(draft.version);
    drafts.set(section, name, null);
    location.assign(toItem(section));
  }

  /** @param {string} tab */
  function otherDraft(tab) {
    const other = drafts.get(section, name, tab);
    if (!other || other.text === draft.text) return null;
    const discard = () =>
      confirm("Throw away the other tab's draft?") && (drafts.set(section, name, null, tab), render());
    const open = () => (!isTyped() || confirm("Replace what you have typed here?")) && show(other);
    return otherDraftNotice(tab, { open, discard });
  }

  function render() {
    const disabled = !session.may("designer");
    const state = isPublished() ? badge("published", "good") : badge(stored ? "edited" : "not published", "warn");
    const title = disabled ? "This needs a token with the scope designer" : "Ctrl+Enter";
    const saveAsFile = () =>
      download(`${name}.yaml`, publisher.isDocument(draft.text) ? draft.text : asDocument(section, name, draft.text));
    patch(
      toolbar,
      h("div", { class: "row grow" }, h("h1", {}, section === DOCUMENT ? "A document" : name), state),
      !["entities", "links"].includes(section) && iconButton("download", "Download as a file", saveAsFile),
      isPublished()
        ? button("Delete", () => write(remove), { disabled })
        : button(stored ? "Revert" : "Discard", revert),
      button("Publish", () => write(publish), { class: "primary", title, disabled: disabled || isPublished() }),
    );
    const isBesideTheirs = isComparing && isStale() && stored !== null;
    const actions = {
      compare: () => ((isComparing = true), render()),
      takeTheirs: revert,
      overwrite: () => write(() => publish(undefined, stored?.version ?? null)),
    };
    patch(
      notices,
      isStale() && staleNotice({ isDeleted: !stored, isComparing, mayPublish: !disabled }, actions),
      drafts.otherTabs(section, name).map(otherDraft),
    );
    patch(hint, !draft.text.trim() && prose(emptyHint(section, name)));
    panes.classList.toggle("comparing", isBesideTheirs);
    if (stored && isBesideTheirs) {
      theirs.text = asYaml(stored.text);
      theirs.mark(differences(theirs.text, draft.text), theirs.text);
    }
    previewer.markInstead(isBesideTheirs ? differences(draft.text, theirs.text) : []);
  }

  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (!(event.ctrlKey || event.metaKey) || !["Enter", "s"].includes(event.key)) return;
    event.preventDefault();
    if (!isPublished()) write(publish);
  };

  render();
  const [settings, ...results] = previewer.elements;
  return {
    elements: [
      h("div", { class: "stack", onkeydown }, toolbar, notices, hint, panes),
      h("aside", { class: "panel", "aria-label": "Preview" }, settings, playing, results),
    ],
    /** @param {SceneView[]} scenes Its running ones. */
    async refresh(scenes) {
      const asked = performance.now();
      const present = await read();
      if (closed.aborted) return;
      if (asked > wrote) {
        const wasStored = stored !== null;
        stored = present;
        if (stored && isStale() && !isTyped()) show(fresh());
        else if (wasStored && !stored) save();
      }
      render();
      const links = scenes
        .slice(-6)
        .map(({ id, phase }) =>
          h("a", { class: "button", href: onMap(id) }, swatch("scene"), `Watch ${id}`, h("small", {}, phase)),
        );
      patch(
        playing,
        scenes.length > 0 && panelSection("Playing now", number(scenes.length), h("div", { class: "row wrap" }, links)),
      );
    },
  };
}
