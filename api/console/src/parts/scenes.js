// Scenes and events, as several views show them.

import { to, toTimeline } from "../base/address.js";
import { h } from "../base/dom.js";
import { date, duration, moment, timeOfDay, value, words } from "../base/format.js";
import { nullIfMissing } from "../server/client.js";
import { badge, castList, entityLink, facts, prose, situationLink, swatch } from "./widgets.js";

/** @import { Child } from "../base/dom.js" */
/** @import { World } from "../server/client.js" */
/** @import { Event as GameEvent, SceneView } from "callboard-api" */

/** @param {Record<string, any>} scene Or the event of its end. */
export function outcomeTone({ outcome }) {
  return outcome === "completed" ? "good" : outcome ? "warn" : "scene";
}

/** @param {string} id */
export function onMap(id) {
  return to("map", "", { scene: id });
}

/**
 * A scene that runs or has ended. The server lists only the latest that have, so an older one is put together from its events.
 * @param {World} world @param {string} id @returns {Promise<SceneView | null>}
 */
export async function readScene(world, id) {
  const listed = await world.get(["scenes", id]).catch(nullIfMissing);
  if (listed) return listed;
  const { events } = await world.get(["events"], { scene: id, kind: ["scene_started", "scene_ended"] });
  const [start, end] = events.filter((/** @type {{scene: string}} */ event) => event.scene === id);
  return end ? { ...end, id, variables: {}, started: start.time, ended: end.time } : null;
}

/** All about one scene. @param {SceneView} scene @param {number} now */
export function sceneDetails(scene, now) {
  /** @type {[string, Child][]} */
  const rows = [
    ["started", moment(scene.started)],
    [
      scene.outcome ? "lasted" : "so far",
      (!scene.outcome || scene.ended !== null) && duration((scene.ended ?? now) - scene.started),
    ],
    ["phase", scene.phase],
    ["place", scene.place && entityLink(scene.place)],
    ["ending", scene.ending],
    ["reason", scene.outcome === "aborted" && prose(scene.detail ?? words(scene.reason ?? ""))],
  ];
  const variables = Object.entries(scene.variables);
  return [
    h(
      "div",
      { class: "row" },
      h("h3", {}, situationLink(scene.situation)),
      badge(scene.outcome ?? "running", outcomeTone(scene)),
    ),
    facts(rows.filter(([, shown]) => shown)),
    h("h4", {}, "Cast"),
    castList(scene.roles),
    variables.length > 0 && [h("h4", {}, "Variables"), facts(variables.map(([name, held]) => [name, value(held)]))],
  ];
}

/** The fields that a row shows in places of their own. */
const PLACED = new Set(["cursor", "time", "kind", "cause", "name", "situation", "scene", "outcome", "phase"]);

/** @param {GameEvent} event */
function eventTone(event) {
  if (event.kind === "scene_started" || event.kind === "scene_ended") return outcomeTone(event);
  if (/failed|expired|budget|cut/.test(event.kind)) return "warn";
  return event.kind === "emitted" ? "brain" : event.kind.startsWith("plot") ? "accent" : "idle";
}

/** @param {GameEvent} event */
function eventTitle(event) {
  if (event.kind === "emitted") return event.name;
  if (event.kind === "scene_phase") return `→ ${event.phase}`;
  return event.kind === "scene_ended" ? event.outcome : words(event.kind.replace(/^scene_/, ""));
}

/** @param {GameEvent} event */
function eventFields(event) {
  const fields = Object.entries(event).filter(
    ([key]) => !PLACED.has(key) || (key === "name" && event.kind !== "emitted"),
  );
  const flat = fields.flatMap(([key, held]) =>
    ["roles", "args", "pin"].includes(key) ? Object.entries(held ?? {}) : [[key, held]],
  );
  const isCompleted = event.kind === "scene_ended" && event.outcome === "completed";
  const told = flat.filter(([key, held]) => held !== null && held?.length !== 0 && !(key === "reason" && isCompleted));
  return told.map(([key, held]) => h("span", { class: "field" }, h("i", {}, key), " ", prose(value(held))));
}

/** @param {GameEvent} event */
function eventRow(event) {
  const situation = "situation" in event ? event.situation : undefined;
  const subject = "scene" in event ? h("a", { href: toTimeline(event.scene) }, situation) : situation;
  return h(
    "li",
    { "data-key": event.cursor },
    h("time", {}, timeOfDay(event.time, true)),
    h("span", { class: "what" }, swatch(eventTone(event)), subject, h("span", {}, eventTitle(event))),
    h("span", { class: "fields" }, eventFields(event)),
  );
}

/** Events, the latest first, under a heading for each day but today. @param {GameEvent[]} events Oldest first. @param {number} now */
export function eventList(events, now) {
  const days = [...Map.groupBy(events.toReversed(), (event) => date(event.time))];
  return days.map(([day, own]) => [
    day !== date(now) && h("h4", {}, day),
    h("ol", { class: "events", "data-key": day }, own.map(eventRow)),
  ]);
}
