// One entity's page. What it lacks, such as a place's schedule, is left out.

import { to, toItem } from "../base/address.js";
import { h } from "../base/dom.js";
import { duration, percent, timeOfDay, value } from "../base/format.js";
import { icon } from "../base/icons.js";
import { assignmentLine } from "../parts/assignment.js";
import { eventList } from "../parts/scenes.js";
import { badge, bar, entityLink, facts, note, section } from "../parts/widgets.js";
import { daySection } from "./day.js";
import { linksSection } from "./links.js";
import { treeSection } from "./tree.js";
import { utilitySection } from "./utility.js";

/** @import { Child } from "../base/dom.js" */
/** @import { BeliefView, Entity, Event as GameEvent, Link, MessageView, Mind, SubBrainView } from "callboard-api" */

/** @param {string} id @param {BeliefView[]} beliefs @param {number} now */
function beliefSection(id, beliefs, now) {
  const rows = beliefs.map(({ about, source, time, confidence, pos }) => {
    const origin = source === id ? "seen" : source === null ? "learnt" : `told by ${source}`;
    const detail = h("small", { class: "grow" }, pos && `at ${value(pos)} · `, `${origin} ${duration(now - time)} ago`);
    return h(
      "li",
      { class: "row" },
      entityLink(about),
      detail,
      bar(confidence, "brain"),
      h("b", { class: "chance" }, percent(confidence)),
    );
  });
  return section(
    "Beliefs",
    rows.length > 0 && "with confidence",
    rows.length ? h("ul", { class: "rows" }, rows) : note("None."),
  );
}

/** @param {SubBrainView} brain */
function subBrainRow({ name, priority, when, holds, running }) {
  const state = running ? badge("running", "brain") : badge(holds ? "ready" : "not wanted");
  return h(
    "li",
    { class: "row" },
    h("b", {}, name),
    h("small", { class: "grow" }, `priority ${priority} `, when && h("code", {}, when)),
    state,
  );
}

/** @param {MessageView} message */
function messageRow({ message, sender, sent, fields }) {
  return h(
    "li",
    { class: "row" },
    h("b", {}, message),
    sender && entityLink(sender),
    h("small", { class: "grow" }, value(fields)),
    timeOfDay(sent),
  );
}

/** @param {Entity} entity @param {Record<string, any>} declared */
function attributeSection({ attrs }, declared) {
  const rows = Object.entries(attrs).map(([name, held]) => {
    const { type, min, max } = declared[name] ?? {};
    const gauge = typeof held === "number" && max > min && bar((held - min) / (max - min), "idle");
    const shown = type === "entity" && held ? entityLink(String(held)) : value(held === "" ? null : held);
    return /** @type {[Child, Child]} */ ([name, [h("span", { class: "grow" }, shown), gauge]]);
  });
  return rows.length > 0 && section("Attributes", null, facts(rows));
}

/**
 * @param {{entity: Entity, mind: Mind, links: Link[], events: GameEvent[]}} about
 * @param {Record<string, any>} content The world's definitions.
 * @param {number} now
 */
export function page({ entity, mind, links, events }, content, now) {
  const { id, kind, tags } = entity;
  const isNpc = kind === "npc";
  const symmetric = new Set(
    Object.keys(content.link_types ?? {}).filter((type) => content.link_types[type]?.symmetric),
  );
  const marks = [
    !isNpc && badge(kind, "accent"),
    entity.embodied && badge("embodied", "accent"),
    tags.map((tag) => badge(tag)),
  ];
  const onMap = entity.pos && h("a", { class: "button", href: to("map", id) }, icon("map"), "Show on the map");
  const edit = h("a", { class: "button", href: toItem("entities", id) }, icon("pen"), "Edit");
  /** @param {string} title @param {Node[]} rows */
  const listed = (title, rows) => rows.length > 0 && section(title, null, h("ul", { class: "rows" }, rows));
  const doing = [
    (isNpc || mind.layers.length > 0) && treeSection(mind),
    isNpc && utilitySection(mind.options),
    listed("Sub-brains", mind.sub_brains.map(subBrainRow)),
    listed("Inbox", mind.inbox.map(messageRow)),
    section("Latest events", null, events.length ? eventList(events, now) : note("None.")),
  ];
  const being = [
    linksSection(id, links, symmetric),
    (isNpc || mind.beliefs.length > 0) && beliefSection(id, mind.beliefs, now),
    attributeSection(entity, content.attributes ?? {}),
  ];
  return [
    h(
      "header",
      { "data-key": id },
      h("div", { class: "row" }, h("div", { class: "row wrap grow" }, h("h1", {}, id), marks), onMap, edit),
      isNpc && assignmentLine(mind.assignment),
    ),
    mind.schedule.length > 0 && daySection(mind.schedule, now),
    h("div", { class: "columns", "data-key": "columns" }, h("div", {}, doing), h("div", {}, being)),
  ];
}
