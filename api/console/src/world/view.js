// A world as a whole: its files, rehearsal, forks and saves, and making another.

import { to, toItem } from "../base/address.js";
import { h, patch } from "../base/dom.js";
import { download } from "../base/download.js";
import { number, plural, words } from "../base/format.js";
import { icon } from "../base/icons.js";
import { diagnosticList } from "../parts/diagnostics.js";
import { attempt, toast } from "../parts/toast.js";
import { badge, button, note, prose, section } from "../parts/widgets.js";
import { createForm } from "./create.js";
import { importBox } from "./import.js";
import { rehearsalSection } from "./rehearsal.js";

/** @import { MakeView, Session } from "../parts/session.js" */
/** @import { WatchedFiles } from "callboard-api" */

const MOST_LISTED = 30;
/** @type {Record<string, string>} */
const TONES = { added: "good", changed: "warn", removed: "bad" };

/** @param {Session} session */
function importSection({ world, may, refresh }) {
  const warnings = h("div", { class: "outcome" });
  const box = importBox(
    async (texts) => {
      patch(warnings);
      patch(warnings, diagnosticList((await world.send("POST", ["drafts"], { json: { texts } })).diagnostics));
    },
    (declared) => {
      toast(`Imported${declared && `, and declared ${declared}`}.`);
      refresh();
    },
  );
  const submit = button("Import", box.submit, { class: "primary", disabled: !may("designer") });
  const { files, outcome } = box.elements;
  return section(
    "Import",
    "all or nothing; a definition replaces its namesake",
    files,
    h("div", {}, submit),
    outcome,
    warnings,
  );
}

/** @param {Session} session @param {WatchedFiles} files */
function unwrittenChanges({ world, may, refresh }, { watched, changes, count, obstacle }) {
  if (!watched)
    return note(
      prose("A server that was started with `--load FOLDER --watch` can also write edits back to that folder."),
    );
  if (obstacle) return note(`Edits cannot be written back now: ${obstacle}.`);
  if (!count) return note("The watched files have every edit.");
  const write = () =>
    attempt(async () => {
      const { files } = await world.send("POST", ["files", "write"]);
      toast(`Wrote \`${files.join("`, `")}\`.`);
      refresh();
    });
  const rows = changes.slice(0, MOST_LISTED).map(({ section, name, ends, change }) => {
    const link = h("a", { href: toItem(section, name) }, name);
    const label = h(
      "span",
      { class: "grow" },
      change === "removed" && !ends.length ? name : link,
      " ",
      ends.join(" – "),
    );
    return h("li", { class: "row" }, badge(change, TONES[change]), label, h("small", {}, words(section)));
  });
  return [
    h("h4", {}, `${plural(count, "edit")} not in the watched files`),
    h("ul", { class: "rows" }, rows),
    count > rows.length && note(`and ${number(count - rows.length)} more`),
    h("div", {}, button("Write to the files", write, { class: "primary", disabled: !may("designer") })),
  ];
}

/** @param {Session} session */
function copySection({ world, may, grant }) {
  const disabled = !may("designer", "game");
  const name = h("input", { required: true, value: `${world.id}-copy`, "aria-label": "Name of the fork" });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const id = name.value.trim();
    attempt(() => world.send("POST", ["forks"], { json: { id } }).then(() => location.assign(to("map", "", {}, id))));
  };
  const fork = h("button", { class: "button", disabled: disabled || grant.world !== null }, "Fork");
  const save = () => attempt(async () => download(`${world.id}.save`, await world.save()));
  const chooser = h("input", { type: "file", hidden: true, "aria-label": "A save to load" });
  chooser.onchange = () =>
    attempt(async () => {
      const [bytes] = chooser.files ?? [];
      chooser.value = "";
      if (!bytes || !confirm(`Replace all of “${world.id}”, content included, with “${bytes.name}”?`)) return;
      await world.send("PUT", ["save"], { bytes });
      toast(`Loaded \`${bytes.name}\`.`);
    });
  const remove = () =>
    attempt(async () => {
      if (!confirm(`Delete the world “${world.id}”, with all its content? This cannot be undone.`)) return;
      await world.send("DELETE", []);
      location.assign("#/");
    });
  return section(
    "Fork, save and load",
    "content and state together",
    h("form", { class: "row", onsubmit }, name, fork),
    h(
      "div",
      { class: "row wrap" },
      button([icon("download"), "Save"], save),
      button([icon("upload"), "Load a save"], () => chooser.click(), { disabled }),
      chooser,
      button("Delete this world", remove, { disabled, class: "danger" }),
    ),
  );
}

/** @type {MakeView} */
export function worldView(shared, closed) {
  // The shell sets `refresh` only once this view is made.
  const session = { ...shared, refresh: () => shared.refresh() };
  const { world } = session;
  const unwritten = h("div", { class: "rows" });
  const exportAll = () => attempt(async () => download(`${world.id}.yaml`, (await world.get(["export"])).text));
  const files = section(
    "Files",
    "content with its comments, people and links",
    h("div", {}, button([icon("download"), "Download the content"], exportAll)),
    unwritten,
  );
  const columns = h(
    "div",
    { class: "columns" },
    h("div", {}, rehearsalSection(world, closed), importSection(session), files),
    h(
      "div",
      {},
      copySection(session),
      session.grant.world === null && section("Another world", null, createForm(session.grant)),
    ),
  );
  return {
    element: h(
      "div",
      { class: "view world-view" },
      h("div", { class: "page" }, h("header", {}, h("h1", {}, world.id)), columns),
    ),
    open() {},
    async refresh() {
      patch(unwritten, unwrittenChanges(session, await world.get(["files"])));
    },
  };
}
