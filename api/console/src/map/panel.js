// What stands beside and over the map: the selection, the running scenes, and the legend.

import { to } from "../base/address.js";
import { h } from "../base/dom.js";
import { duration, number, plural } from "../base/format.js";
import { assignmentLine } from "../parts/assignment.js";
import { onMap, sceneDetails } from "../parts/scenes.js";
import { badge, button, iconButton, listItem, note, section, swatch } from "../parts/widgets.js";
import { CLAIMS, claimOf } from "./model.js";

/** @import { Assignment, Entity, SceneView } from "callboard-api" */
/** @import { MapModel } from "./model.js" */

const MOST_LISTED = 50;

function deselect() {
  return iconButton("cross", "Select nothing", () => location.replace(to("map")));
}

/** @param {Entity} entity @param {Assignment | undefined} assignment */
export function entityCard(entity, assignment) {
  return section(
    entity.kind === "npc" ? "NPC" : entity.kind,
    deselect(),
    h("h3", {}, h("a", { href: to("people", entity.id) }, entity.id)),
    entity.tags.length > 0 &&
      h(
        "div",
        { class: "row wrap" },
        entity.tags.map((tag) => badge(tag)),
      ),
    assignment && assignmentLine(assignment),
  );
}

/** @param {SceneView} scene @param {number} now @param {boolean} isClockStill */
export function sceneCard(scene, now, isClockStill) {
  const waits =
    isClockStill && !scene.outcome && note("The server's clock is not running. The scene goes on when time does.");
  return section(`Scene ${scene.id}`, deselect(), sceneDetails(scene, now), waits);
}

/** The latest to start come first. @param {SceneView[]} scenes @param {string | undefined} selected @param {number} now */
export function sceneItems(scenes, selected, now) {
  const items = scenes
    .slice(-MOST_LISTED)
    .toReversed()
    .map((scene) => {
      const cast = [...new Set(Object.values(scene.roles).flat())].join(", ");
      const text = h("span", { class: "grow" }, h("b", {}, scene.situation), h("small", {}, cast));
      const progress = h("span", { class: "end" }, scene.phase, h("small", {}, duration(now - scene.started)));
      return listItem(onMap(scene.id), scene.id === selected, swatch("scene"), text, progress);
    });
  const more = scenes.length - items.length;
  return [items, more > 0 && h("p", { class: "muted" }, `and ${plural(more, "earlier scene")}`)];
}

/** How many are under each claim, as switches. @param {MapModel} model @param {Set<string>} hidden @param {(claim: string) => void} toggle */
export function legend(model, hidden, toggle) {
  const groups = Map.groupBy(model.people, ({ entity }) => claimOf(entity));
  const shown = CLAIMS.filter((claim) => groups.has(claim) || ["scene", "schedule", "idle"].includes(claim));
  return shown.map((claim) => {
    const label = [
      swatch(claim),
      claim === "brain" ? "sub-brain" : claim,
      h("b", {}, number(groups.get(claim)?.length ?? 0)),
    ];
    return button(label, () => toggle(claim), {
      "aria-pressed": !hidden.has(claim),
      title: "Show or hide",
      "data-key": claim,
    });
  });
}
