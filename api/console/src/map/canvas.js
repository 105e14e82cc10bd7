// The map's canvas: when it is drawn, and what the pointer and the keys do to it.

import { h } from "../base/dom.js";
import { Camera } from "./camera.js";
import { paint } from "./paint.js";

/** @import { Marker, MapModel } from "./model.js" */

const [KEY_PAN, KEY_ZOOM, CLICK_SLACK] = [80, 1.5, 4];

/** Dots grow slowly with the zoom, and start smaller in a city. @param {number} scale @param {number} people */
function dotRadius(scale, people) {
  const radius = people > 1000 ? 1.8 * scale ** 0.5 : Math.max(3.2 * scale ** 0.35, 3);
  return Math.min(Math.max(radius, 1), 7);
}

export class MapCanvas {
  camera = new Camera();
  /** @type {{entity?: string, scene?: string}} */
  selected = {};
  /** Whether the camera keeps the selection in the middle. Panning ends that. */
  follows = false;
  /** @type {Set<string>} */
  hidden = new Set();
  /** @type {string | undefined} */
  #hovered;
  /** @type {Map<string, string>} */
  #colours = new Map();
  #isQueued = false;

  /**
   * @param {MapModel} model
   * @param {{select: (id: string) => void, open: (id: string) => void}} actions An empty id selects nothing.
   * @param {AbortSignal} signal
   */
  constructor(model, actions, signal) {
    this.model = model;
    this.actions = actions;
    const label = "Map. Arrow keys pan, plus and minus zoom, N selects the next NPC, Enter opens its page.";
    this.element = h("canvas", { tabindex: 0, role: "application", "aria-label": label });
    this.#watchPointer();
    this.element.onkeydown = (event) => this.#press(event);
    const sizes = new ResizeObserver(() => this.#paint());
    sizes.observe(this.element);
    signal.addEventListener("abort", () => sizes.disconnect());
    const recolour = () => {
      this.#colours.clear();
      this.draw();
    };
    window.addEventListener("themechange", recolour, { signal });
  }

  draw() {
    if (this.#isQueued) return;
    this.#isQueued = true;
    requestAnimationFrame(() => {
      this.#isQueued = false;
      this.#paint();
    });
  }

  /** @param {number} factor @param {number} [x] @param {number} [y] */
  zoom(factor, x, y) {
    this.camera.zoom(factor, x, y);
    this.draw();
  }

  /** @param {Marker[]} markers @param {number} [span] */
  fit(markers, span) {
    this.#measure();
    this.camera.fit(markers, span);
    this.draw();
  }

  /** The rim of a district that is far wider than the town is left out, since nothing is there. */
  fitAll() {
    this.follows = false;
    const markers = [...this.model.markers.values()];
    const spread = markers.reduce(
      (most, { x, y }) => Math.max(most, Math.hypot(x - markers[0].x, y - markers[0].y)),
      0,
    );
    this.fit(markers.map((marker) => (spread > 0 && marker.radius > spread / 2 ? { ...marker, radius: 0 } : marker)));
  }

  /** The selected entity, or the cast of the selected scene. */
  selectedMarkers() {
    const marker = this.model.markers.get(this.selected.entity ?? "");
    return this.model.kept ? this.model.castOf(this.model.kept) : marker ? [marker] : [];
  }

  /** @param {number} right @param {number} down */
  #pan(right, down) {
    this.follows = false;
    this.camera.pan(right, down);
  }

  #measure() {
    this.camera.width = Math.max(this.element.clientWidth, 1);
    this.camera.height = Math.max(this.element.clientHeight, 1);
  }

  /** A canvas cannot read a variable of the theme, so the element resolves it. @param {string} name */
  #colour = (name) => {
    if (!this.#colours.has(name)) {
      this.element.style.color = `var(--${name})`;
      this.#colours.set(name, getComputedStyle(this.element).color);
    }
    return this.#colours.get(name) ?? "";
  };

  #paint() {
    const { element, camera, model, hidden, selected } = this;
    const pen = element.getContext("2d");
    if (!pen || !element.isConnected) return;
    this.#measure();
    const [width, height] = [camera.width, camera.height].map((pixels) => Math.round(pixels * devicePixelRatio));
    if (element.width !== width || element.height !== height) Object.assign(element, { width, height });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    const dot = dotRadius(camera.scale, model.people.length);
    const [now, followed] = [performance.now(), this.follows ? this.selectedMarkers() : []];
    if (followed.length) Object.assign(camera, model.middleOf(followed, now));
    const isGliding = model.project(camera, now, dot);
    const [font, hovered] = [getComputedStyle(element).fontFamily, model.markers.get(this.#hovered ?? "")];
    paint({ pen, camera, model, colour: this.#colour, font, dot, hidden, selected, hovered });
    if (isGliding) this.draw();
  }

  #watchPointer() {
    const { element, camera } = this;
    /** @param {MouseEvent} event */
    const pick = (event) => this.model.pick(event.offsetX, event.offsetY, camera.scale, this.hidden)?.entity.id;
    /** @type {{x: number, y: number, travelled: number} | undefined} */
    let drag;
    element.onpointerdown = (event) => {
      if (event.button !== 0) return;
      drag = { x: event.clientX, y: event.clientY, travelled: 0 };
      element.setPointerCapture(event.pointerId);
    };
    element.onpointermove = (event) => {
      if (drag) {
        const [right, down] = [event.clientX - drag.x, event.clientY - drag.y];
        this.#pan(right, down);
        drag = { x: event.clientX, y: event.clientY, travelled: drag.travelled + Math.hypot(right, down) };
      } else {
        this.#hovered = pick(event);
        element.style.cursor = this.#hovered === undefined ? "" : "pointer";
      }
      this.draw();
    };
    element.onpointerup = (event) => {
      if (drag && drag.travelled < CLICK_SLACK) this.actions.select(pick(event) ?? "");
      drag = undefined;
    };
    element.onpointerleave = element.onpointercancel = () => {
      this.#hovered = drag = undefined;
      this.draw();
    };
    element.ondblclick = () => this.#open();
    element.onwheel = (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.offsetX, event.offsetY);
    };
  }

  #open() {
    if (this.selected.entity) this.actions.open(this.selected.entity);
  }

  #selectNext() {
    const inSight = this.model.people.filter(({ screenX, screenY }) => this.camera.sees(screenX, screenY, 0));
    const next = inSight.findIndex(({ entity }) => entity.id === this.selected.entity) + 1;
    this.actions.select(inSight[next % inSight.length]?.entity.id ?? "");
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowLeft: () => this.#pan(KEY_PAN, 0),
      ArrowRight: () => this.#pan(-KEY_PAN, 0),
      ArrowUp: () => this.#pan(0, KEY_PAN),
      ArrowDown: () => this.#pan(0, -KEY_PAN),
      "+": () => this.zoom(KEY_ZOOM),
      "=": () => this.zoom(KEY_ZOOM),
      "-": () => this.zoom(1 / KEY_ZOOM),
      0: () => this.fitAll(),
      n: () => this.#selectNext(),
      Enter: () => this.#open(),
      Escape: () => this.actions.select(""),
    };
    if (event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
    this.draw();
  }
}
