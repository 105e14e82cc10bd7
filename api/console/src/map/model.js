// The latest map reply, arranged for drawing.

/** @import { MapEntity, SceneView, WorldMap } from "callboard-api" */
/** @import { Camera } from "./camera.js" */

/**
 * @typedef {object} Marker
 * @property {MapEntity} entity
 * @property {number} x
 * @property {number} y
 * @property {number} radius
 * @property {number} fromX Where it was drawn when the reply came; it glides from there.
 * @property {number} fromY
 * @property {number} seat Its number among the people who stand on one point, who are fanned out round it.
 * @property {number} screenX Where `project` last put it.
 * @property {number} screenY
 */

/** What a dot's colour stands for, the topmost first. Each is also a colour's name in the theme. */
export const CLAIMS = ["player", "scene", "held", "brain", "schedule", "idle", "dormant"];

/** @param {MapEntity} person @returns {string} */
export function claimOf(person) {
  return person.source ?? "player";
}

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const LONGEST_GLIDE = 1000;
/** How long a scene stays drawn after its end, in milliseconds. */
const LINGER = 3000;

export class MapModel {
  /** @type {Map<string, Marker>} */
  markers = new Map();
  /** Largest first, so that inner ones are drawn on top. @type {Marker[]} */
  places = [];
  /** @type {Marker[]} */
  objects = [];
  /** NPCs and players. @type {Marker[]} */
  people = [];
  /** @type {SceneView[]} */
  scenes = [];
  /** Those that have just ended, each with the time until which it is drawn. @type {{scene: SceneView, until: number}[]} */
  #ended = [];
  /** The selected scene, which is drawn for as long as it is selected. @type {SceneView | null} */
  kept = null;
  #arrived = 0;
  #glide = 0;

  /** @param {WorldMap} reply @param {number} now In milliseconds. @param {boolean} glides */
  update(reply, now, glides) {
    const [earlier, progress] = [this.markers, this.#progress(now)];
    /** @type {Map<number, number>} */
    const crowds = new Map();
    let hasMoved = false;
    const running = new Set(reply.scenes.map(({ id }) => id));
    const over = this.scenes.filter(({ id }) => !running.has(id)).map((scene) => ({ scene, until: now + LINGER }));
    this.#ended = [...this.#ended.filter(({ until }) => until > now), ...over];
    [this.markers, this.places, this.objects, this.people, this.scenes] = [new Map(), [], [], [], reply.scenes];
    for (const entity of reply.entities) {
      if (!entity.pos) continue;
      const [x, y] = entity.pos;
      const marker = { entity, x, y, radius: entity.radius ?? 0, fromX: x, fromY: y, seat: 0, screenX: 0, screenY: 0 };
      const old = earlier.get(entity.id);
      if (old) {
        marker.fromX = old.fromX + (old.x - old.fromX) * progress;
        marker.fromY = old.fromY + (old.y - old.fromY) * progress;
        hasMoved ||= marker.fromX !== x || marker.fromY !== y;
      }
      if (entity.kind === "place") this.places.push(marker);
      else if (entity.kind !== "npc" && entity.kind !== "player") this.objects.push(marker);
      else {
        // A number makes a far quicker key than text, and a clash only nudges a dot.
        const spot = x * 1e7 + y;
        marker.seat = crowds.get(spot) ?? 0;
        crowds.set(spot, marker.seat + 1);
        this.people.push(marker);
      }
      this.markers.set(entity.id, marker);
    }
    this.places.sort((a, b) => b.radius - a.radius);
    this.#glide = glides && hasMoved ? Math.min(now - this.#arrived, LONGEST_GLIDE) : 0;
    this.#arrived = now;
  }

  /** @param {number} now */
  #progress(now) {
    return this.#glide > 0 ? Math.min(Math.max((now - this.#arrived) / this.#glide, 0), 1) : 1;
  }

  /** The scenes to draw. @returns {{scene: SceneView, isOver: boolean}[]} */
  drawnScenes() {
    const over = [...this.#ended.map(({ scene }) => scene), ...(this.kept ? [this.kept] : [])];
    const drawn = [
      ...over.map((scene) => ({ scene, isOver: true })),
      ...this.scenes.map((scene) => ({ scene, isOver: false })),
    ];
    return [...new Map(drawn.map((one) => [one.scene.id, one])).values()];
  }

  /** Where some markers are on average, part of the way through their glide. @param {Marker[]} markers @param {number} now */
  middleOf(markers, now) {
    const progress = this.#progress(now);
    const mean = (/** @type {(marker: Marker) => number} */ of) =>
      markers.reduce((sum, one) => sum + of(one), 0) / markers.length;
    return {
      x: mean(({ fromX, x }) => fromX + (x - fromX) * progress),
      y: mean(({ fromY, y }) => fromY + (y - fromY) * progress),
    };
  }

  /**
   * Puts every marker on the screen, and says whether any is still gliding.
   * @param {Camera} camera @param {number} now @param {number} dot A person's radius in pixels.
   */
  project(camera, now, dot) {
    const progress = this.#progress(now);
    for (const marker of this.markers.values()) {
      marker.screenX = camera.screenX(marker.fromX + (marker.x - marker.fromX) * progress);
      marker.screenY = camera.screenY(marker.fromY + (marker.y - marker.fromY) * progress);
      if (marker.seat) {
        const reach = 1.4 * dot * Math.sqrt(marker.seat + 1.2);
        marker.screenX += reach * Math.cos(marker.seat * GOLDEN_ANGLE);
        marker.screenY += reach * Math.sin(marker.seat * GOLDEN_ANGLE);
      }
    }
    return progress < 1;
  }

  /** Those whom a scene is drawn round: its people, or if it has none, whatever it has. @param {SceneView} scene */
  castOf(scene) {
    const members = Object.values(scene.roles).flatMap((ids) => ids.flatMap((id) => this.markers.get(id) ?? []));
    const players = members.filter(({ entity }) => entity.scene === scene.id || entity.kind === "player");
    const people = players.length ? players : members.filter(({ entity }) => entity.kind === "npc");
    return people.length ? people : members;
  }

  /**
   * What is under a point of the screen: a person, or else an object, or else the middle or the rim of a place.
   * @param {number} x @param {number} y @param {number} scale @param {Set<string>} hidden
   */
  pick(x, y, scale, hidden) {
    /** @param {Marker} marker */
    const distance = (marker) => Math.hypot(marker.screenX - x, marker.screenY - y);
    /** @param {Marker[]} markers @param {number} reach */
    const within = (markers, reach) =>
      markers.filter((marker) => distance(marker) < reach).sort((a, b) => distance(a) - distance(b));
    /** @param {Marker} place */
    const touches = (place) =>
      distance(place) < Math.min(place.radius * scale + 4, 60) || Math.abs(distance(place) - place.radius * scale) < 5;
    const person = within(this.people, 11).find(({ entity }) => !hidden.has(claimOf(entity)));
    return person ?? within(this.objects, 6)[0] ?? this.places.findLast(touches);
  }
}
