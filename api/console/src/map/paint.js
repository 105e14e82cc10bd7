// One frame of the map, from the ground up.

import { number } from "../base/format.js";
import { hull } from "./hull.js";
import { Labels } from "./labels.js";
import { CLAIMS, claimOf } from "./model.js";

/** @import { Camera } from "./camera.js" */
/** @import { Marker, MapModel } from "./model.js" */

/**
 * @typedef {object} Frame
 * @property {CanvasRenderingContext2D} pen
 * @property {Camera} camera
 * @property {MapModel} model
 * @property {(name: string) => string} colour
 * @property {string} font
 * @property {number} dot A person's radius in pixels.
 * @property {Set<string>} hidden Sources whose NPCs are not drawn.
 * @property {{entity?: string, scene?: string}} selected
 * @property {Marker} [hovered]
 */

const TURN = 2 * Math.PI;
/** With more people than this in sight they lose their outlines, and with fewer than the other they get names. */
const [CROWD, COMPANY] = [1500, 70];
const MOST_NAMED_SCENES = 30;

/** @param {Frame} frame */
export function paint(frame) {
  const { pen, camera, model, hidden } = frame;
  /** @param {Marker} marker */
  const isInSight = (marker) => camera.sees(marker.screenX, marker.screenY, marker.radius * camera.scale + 10);
  const places = model.places.filter(isInSight);
  const people = model.people.filter((marker) => isInSight(marker) && !hidden.has(claimOf(marker.entity)));
  pen.fillStyle = frame.colour("ground");
  pen.fillRect(0, 0, camera.width, camera.height);
  const spacing = paintGrid(frame);
  paintPlaces(frame, places);
  if (camera.scale > 1.5) paintObjects(frame, model.objects.filter(isInSight));
  const scenes = paintScenes(frame, people.length > CROWD);
  paintPeople(frame, people);
  paintLabels(frame, scenes, places, people);
  paintRuler(frame, spacing);
}

/** Returns the units between its lines. @param {Frame} frame */
function paintGrid({ pen, camera, colour }) {
  const power = 10 ** Math.floor(Math.log10(60 / camera.scale));
  const spacing = power * ([1, 2, 5].find((factor) => factor * power * camera.scale >= 60) ?? 10);
  const step = spacing * camera.scale;
  pen.beginPath();
  for (let x = camera.screenX(0) % step; x < camera.width; x += step) pen.rect(Math.round(x), 0, 1, camera.height);
  for (let y = camera.screenY(0) % step; y < camera.height; y += step) pen.rect(0, Math.round(y), camera.width, 1);
  pen.fillStyle = colour("grid");
  pen.fill();
  return spacing;
}

/** @param {Frame} frame @param {Marker[]} places */
function paintPlaces({ pen, camera, colour }, places) {
  Object.assign(pen, { fillStyle: colour("place"), strokeStyle: colour("place-edge"), lineWidth: 1 });
  for (const { screenX, screenY, radius } of places) {
    const reach = Math.max(radius * camera.scale, 2);
    pen.beginPath();
    pen.arc(screenX, screenY, reach, 0, TURN);
    // A district would tint all that is in it.
    if (reach < Math.min(camera.width, camera.height) / 3) pen.fill();
    if (reach > 4) pen.stroke();
  }
}

/** @param {Frame} frame @param {Marker[]} objects */
function paintObjects({ pen, colour, dot }, objects) {
  pen.fillStyle = colour("object");
  for (const { screenX, screenY } of objects) pen.fillRect(screenX - dot / 2, screenY - dot / 2, dot, dot);
}

/** Returns where each scene in sight can be labelled. @param {Frame} frame @param {boolean} isCrowded */
function paintScenes({ pen, camera, model, colour, dot, selected }, isCrowded) {
  const margin = dot + (isCrowded ? 2 : 8);
  Object.assign(pen, { fillStyle: colour("scene"), strokeStyle: colour("scene") });
  const shown = model.drawnScenes().flatMap(({ scene, isOver }) => {
    const cast = model.castOf(scene);
    if (!cast.some((marker) => camera.sees(marker.screenX, marker.screenY, margin))) return [];
    const corners = hull(cast.map((marker) => [marker.screenX, marker.screenY]));
    const isSelected = scene.id === selected.scene;
    // Round each corner from the normal of the edge that arrives to that of the edge that leaves.
    const normals = corners.map(([x, y], index) => {
      const [nextX, nextY] = corners[(index + 1) % corners.length];
      return Math.atan2(x - nextX, nextY - y);
    });
    const isPoint = corners.every(([x, y]) => x === corners[0][0] && y === corners[0][1]);
    pen.beginPath();
    if (isPoint) pen.arc(corners[0][0], corners[0][1], margin, 0, TURN);
    else corners.forEach(([x, y], index) => pen.arc(x, y, margin, normals.at(index - 1) ?? 0, normals[index]));
    pen.closePath();
    pen.globalAlpha = isSelected ? 0.22 : 0.12;
    pen.fill();
    Object.assign(pen, { globalAlpha: isSelected ? 1 : 0.6, lineWidth: isSelected ? 2 : 1.25 });
    pen.setLineDash(isOver ? [4, 4] : []);
    if (isSelected || !isCrowded) pen.stroke();
    const [x, y] = corners.reduce((highest, corner) => (corner[1] < highest[1] ? corner : highest));
    return { scene, isSelected, isOver, top: { x, y, radius: margin + 3 } };
  });
  pen.globalAlpha = 1;
  pen.setLineDash([]);
  return shown;
}

/** @param {Frame} frame @param {Marker[]} people */
function paintPeople({ pen, colour, dot }, people) {
  const isCrowded = people.length > CROWD;
  const groups = Map.groupBy(people, ({ entity }) => claimOf(entity));
  Object.assign(pen, { strokeStyle: colour("ground"), lineWidth: 1.25 });
  for (const tone of CLAIMS.toReversed()) {
    pen.fillStyle = colour(tone);
    for (const { screenX: x, screenY: y } of groups.get(tone) ?? []) {
      if (isCrowded && tone !== "player") {
        pen.fillRect(x - dot, y - dot, 2 * dot, 2 * dot);
        continue;
      }
      pen.beginPath();
      const reach = Math.max(1.6 * dot, 6);
      if (tone !== "player") pen.arc(x, y, dot, 0, TURN);
      else
        for (const quarter of [0, 1, 2, 3, 4])
          pen.lineTo(x + reach * Math.sin((quarter * TURN) / 4), y + reach * Math.cos((quarter * TURN) / 4));
      pen.fill();
      // An outline would leave little of a small dot.
      if (dot >= 3) pen.stroke();
    }
  }
}

/**
 * The most wanted come first, since they take the room.
 * @param {Frame} frame @param {ReturnType<typeof paintScenes>} scenes @param {Marker[]} places @param {Marker[]} people
 */
function paintLabels({ pen, camera, model, colour, font, dot, selected, hovered }, scenes, places, people) {
  const labels = new Labels(pen, font);
  const ground = colour("ground");
  /** @param {Marker} marker */
  const discOf = ({ screenX: x, screenY: y, radius }) => ({ x, y, radius: Math.max(radius * camera.scale, dot) });
  const singled = new Set([hovered, model.markers.get(selected.entity ?? "")].filter((marker) => marker !== undefined));
  for (const marker of singled) {
    const disc = discOf(marker);
    Object.assign(pen, { strokeStyle: colour("text"), lineWidth: marker.entity.id === selected.entity ? 2 : 1 });
    pen.beginPath();
    pen.arc(disc.x, disc.y, disc.radius + 3, 0, TURN);
    pen.stroke();
    const look = { colour: ground, ground: colour("text"), isPill: true };
    labels.put(marker.entity.id, { ...disc, radius: disc.radius + 6 }, ["below", "above"], look);
  }
  const named = scenes.length > MOST_NAMED_SCENES ? scenes.filter(({ isSelected }) => isSelected) : scenes;
  for (const { scene, top, isSelected, isOver } of named.toSorted(
    (a, b) => Number(b.isSelected) - Number(a.isSelected),
  )) {
    const state = isOver ? "over" : isSelected && scene.phase;
    const text = state ? `${scene.situation} · ${state}` : scene.situation;
    const look = isSelected
      ? { colour: colour("on-tone"), ground: colour("scene"), isPill: true }
      : { colour: colour("scene"), ground };
    labels.put(text, top, ["above", "right", "left"], look);
  }
  const company = people.length < COMPANY ? people : [];
  for (const person of company) labels.avoid(person.screenX, person.screenY, dot);
  for (const place of places) {
    const isNamed = !singled.has(place) && (places.length < COMPANY || place.radius * camera.scale > 30);
    if (isNamed) labels.put(place.entity.id, discOf(place), ["above", "below"], { colour: colour("muted"), ground });
  }
  for (const person of camera.scale > 5 ? company.filter((person) => !singled.has(person)) : []) {
    labels.put(person.entity.id, discOf(person), ["below", "above", "right", "left"], {
      colour: colour("text"),
      ground,
    });
  }
}

/** @param {Frame} frame @param {number} spacing */
function paintRuler({ pen, camera, colour, font }, spacing) {
  const [length, right, y] = [spacing * camera.scale, camera.width - 60, camera.height - 18];
  Object.assign(pen, { fillStyle: colour("muted"), font: `11px ${font}`, textAlign: "center" });
  pen.fillRect(right - length, y, length, 1);
  for (const x of [right - length, right]) pen.fillRect(x, y - 4, 1, 5);
  pen.fillText(number(spacing), right - length / 2, y - 9);
}
