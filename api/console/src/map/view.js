// The live map.

import { to, toItem } from "../base/address.js";
import { h, patch } from "../base/dom.js";
import { number } from "../base/format.js";
import { eventList, readScene } from "../parts/scenes.js";
import { blank, iconButton, itemList, note, section } from "../parts/widgets.js";
import { nullIfMissing } from "../server/client.js";
import { MapCanvas } from "./canvas.js";
import { finder } from "./finder.js";
import { entityCard, legend, sceneCard, sceneItems } from "./panel.js";
import { MapModel } from "./model.js";

/** @import { MakeView } from "../parts/session.js" */
/** @import { WorldMap } from "callboard-api" */

/** How many units across the map shows when it goes to something. */
const CLOSE_UP = 40;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** @type {MakeView} */
export function mapView(session, closed) {
  const { world } = session;
  const model = new MapModel();
  let isFitted = false;
  /** Whether the selection came from elsewhere, and so may be out of sight. */
  let mustReveal = false;
  let clicked = "";

  const canvas = new MapCanvas(
    model,
    {
      select(id) {
        clicked = id;
        location.replace(to("map", id));
      },
      open: (id) => location.assign(to("people", id)),
    },
    closed,
  );
  const search = finder(
    () => [...model.markers.keys()],
    (id) => {
      [clicked, mustReveal] = ["", true];
      location.replace(to("map", id));
      canvas.element.focus();
    },
  );
  const zoom = h(
    "div",
    { class: "segments zoom" },
    iconButton("plus", "Zoom in", () => canvas.zoom(1.5)),
    iconButton("minus", "Zoom out", () => canvas.zoom(1 / 1.5)),
    iconButton("fit", "Show all", () => canvas.fitAll()),
  );
  const key = h("div", { class: "legend", role: "group", "aria-label": "Who has claimed the NPCs" });
  const [notice, selection, count, events] = [h("div"), h("div"), h("span"), h("div")];
  const scenes = itemList("Running scenes");
  const panel = h(
    "aside",
    { class: "panel" },
    selection,
    section("Playing now", count, scenes, h("a", { href: to("situations") }, "Why is a scene not happening?")),
    section("Latest events", null, events),
  );
  const element = h(
    "div",
    { class: "view map" },
    h("div", { class: "ground" }, canvas.element, notice, search, key, zoom),
    panel,
  );

  function showLegend() {
    const toggle = (/** @type {string} */ source) => {
      if (!canvas.hidden.delete(source)) canvas.hidden.add(source);
      canvas.draw();
      showLegend();
    };
    patch(key, legend(model, canvas.hidden, toggle));
  }

  /** A quiet scene leaves no trace, so one that the reader has just started may be known only here. @param {WorldMap} reply */
  async function selectedScene({ scenes }) {
    const id = canvas.selected.scene;
    if (!id) return null;
    const known = [model.kept, session.started].find((scene) => scene?.id === id);
    const found = scenes.find((scene) => scene.id === id) ?? (known?.outcome ? known : await readScene(world, id));
    return found ?? (known ? { ...known, outcome: "over" } : null);
  }

  /** @param {number} now */
  async function selectionCard(now) {
    const { entity: id, scene: sceneId } = canvas.selected;
    if (sceneId) {
      const { kept } = model;
      const { rate, paused } = session.clock;
      return kept
        ? sceneCard(kept, now, rate === 0 || paused)
        : section("Scene", null, note(`History has no scene ${sceneId}.`));
    }
    if (!id) return null;
    const entity = await world.get(["entities", id]).catch(nullIfMissing);
    if (!entity) return section("Entity", null, note(`“${id}” is not in this world.`));
    const page = entity.kind === "npc" ? await world.get(["assignments"], { npc: id }).catch(nullIfMissing) : null;
    return entityCard(entity, page?.assignments[0]);
  }

  function aimCamera() {
    const wanted = canvas.selectedMarkers();
    if (mustReveal && wanted.length) canvas.fit(wanted, CLOSE_UP);
    else if (!isFitted) canvas.fitAll();
    canvas.follows ||= mustReveal && wanted.length > 0;
    isFitted = model.markers.size > 0;
    mustReveal = false;
  }

  return {
    element,
    open({ item, options }) {
      canvas.selected = { entity: item || undefined, scene: options.get("scene") ?? undefined };
      [mustReveal, canvas.follows, model.kept] = [!item || item !== clicked, false, null];
      canvas.draw();
    },
    async refresh() {
      /** @type {[WorldMap, any]} */
      const [reply, latest] = await Promise.all([world.get(["map"]), world.get(["events"], { last: 12 })]);
      const { selected } = canvas;
      const scene = await selectedScene(reply);
      if (selected !== canvas.selected) return;
      model.kept = scene;
      model.update(reply, performance.now(), !calm.matches && !session.clock.paused);
      aimCamera();
      canvas.draw();
      showLegend();
      const why = reply.entities.length
        ? "No entity has a position. Those with a pos appear here."
        : ["This world is empty. Add people and places under ", h("a", { href: toItem("entities") }, "Content"), "."];
      patch(notice, !model.markers.size && blank("map", "Nothing to draw", why));
      patch(count, number(reply.scenes.length));
      patch(
        scenes,
        reply.scenes.length
          ? sceneItems(reply.scenes, canvas.selected.scene, reply.time)
          : note("No scene is running."),
      );
      patch(events, latest.events.length ? eventList(latest.events, reply.time) : note("Nothing has happened yet."));
      patch(selection, await selectionCard(reply.time));
    },
  };
}
