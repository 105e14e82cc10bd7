// The live map.

import { to } from "../base/address.js";
import { h, patch } from "../base/dom.js";
import { number } from "../base/format.js";
import { eventList } from "../parts/scenes.js";
import { toast } from "../parts/toast.js";
import { blank, iconButton, itemList, note, searchBox, section } from "../parts/widgets.js";
import { nullIfMissing } from "../server/client.js";
import { MapCanvas } from "./canvas.js";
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
  const search = searchBox("Find on the map", (text) => {
    if (!text) return;
    const ids = [...model.markers.keys()];
    const id = model.markers.has(text) ? text : ids.find((id) => id.toLowerCase().includes(text.toLowerCase()));
    if (id === undefined) return toast(`Nothing on the map is called “${text}”.`, "bad");
    [clicked, mustReveal] = ["", true];
    location.replace(to("map", id));
    canvas.element.focus();
  });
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

  /** @param {number} now */
  async function selectionCard(now) {
    const { entity: id, scene: sceneId } = canvas.selected;
    if (sceneId) {
      const scene =
        model.scenes.find(({ id }) => id === sceneId) ?? (await world.get(["scenes", sceneId]).catch(nullIfMissing));
      return scene ? sceneCard(scene, now) : section("Scene", null, note(`Scene ${sceneId} is over.`));
    }
    if (!id) return null;
    const entity = await world.get(["entities", id]).catch(nullIfMissing);
    if (!entity) return section("Entity", null, note(`“${id}” is not in this world.`));
    const page = entity.kind === "npc" ? await world.get(["assignments"], { npc: id }).catch(nullIfMissing) : null;
    return entityCard(entity, page?.assignments[0]);
  }

  function aimCamera() {
    const scene = model.scenes.find(({ id }) => id === canvas.selected.scene);
    const marker = model.markers.get(canvas.selected.entity ?? "");
    const wanted = scene ? model.castOf(scene) : marker ? [marker] : [];
    if (mustReveal && wanted.length) canvas.fit(wanted, CLOSE_UP);
    else if (!isFitted) canvas.fitAll();
    isFitted = model.markers.size > 0;
    mustReveal = false;
  }

  return {
    element,
    open({ item, options }) {
      canvas.selected = { entity: item || undefined, scene: options.get("scene") ?? undefined };
      mustReveal = !item || item !== clicked;
      canvas.draw();
    },
    async refresh() {
      /** @type {[WorldMap, any]} */
      const [reply, latest] = await Promise.all([world.get(["map"]), world.get(["events"], { last: 12 })]);
      model.update(reply, performance.now(), !calm.matches && !session.clock.paused);
      aimCamera();
      canvas.draw();
      showLegend();
      const why = reply.entities.length
        ? "No entity has a position. Those with a pos appear here."
        : "This world is empty.";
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
