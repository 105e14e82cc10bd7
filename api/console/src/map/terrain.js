// Walls and roads. There may be very many, so they are drawn on a sheet of their own, which frames then copy.

import { Camera } from "./camera.js";

/** @import { GroundReply } from "callboard-api" */
/** @import { Frame } from "./paint.js" */

/** How far the sheet reaches past each edge of the canvas, in pixels. Panning less than that draws nothing anew. */
const MARGIN = 200;
/** With more walls than this, a zoom stretches the sheet until it has been still for so many milliseconds. */
const [MANY_WALLS, SETTLING] = [4000, 150];

export class Terrain {
  /** @type {GroundReply} */
  #ground = { walls: [], roads: [], influence_maps: [] };
  #text = "";
  #sheet = new OffscreenCanvas(1, 1);
  /** What the sheet shows. */
  #camera = new Camera();
  /** All else that the sheet was drawn for. */
  #drawnFor = "";
  /** The scale of the latest frame, and since when frames have had it. */
  #zoom = { scale: 0, since: 0 };
  /** The least and the greatest corner of it all, or none. @type {{x: number, y: number, radius: number}[]} */
  corners = [];

  /** @param {GroundReply} ground */
  update(ground) {
    const text = JSON.stringify(ground);
    if (text === this.#text) return;
    [this.#ground, this.#text, this.#drawnFor] = [ground, text, ""];
    const points = [...ground.walls, ...ground.roads].flat();
    this.corners = (points.length ? [Math.min, Math.max] : []).map((pick) => {
      const [x, y] = [0, 1].map((axis) => points.reduce((end, point) => pick(end, point[axis]), points[0][axis]));
      return { x, y, radius: 0 };
    });
  }

  /** Whether the latest frame got a stretched sheet, so that another must follow. */
  get isStretched() {
    return this.corners.length > 0 && this.#zoom.scale !== this.#camera.scale;
  }

  /** @param {Frame} frame */
  paint({ pen, camera, colour }) {
    if (!this.corners.length) return;
    const [own, now] = [this.#camera, performance.now()];
    if (camera.scale !== this.#zoom.scale) this.#zoom = { scale: camera.scale, since: now };
    const isZooming = this.#ground.walls.length > MANY_WALLS && now - this.#zoom.since < SETTLING;
    const drift = Math.max(Math.abs(camera.x - own.x), Math.abs(camera.y - own.y)) * camera.scale;
    const wanted = [camera.width, camera.height, devicePixelRatio, colour("wall")].join();
    if (wanted !== this.#drawnFor || (this.isStretched ? !isZooming : drift > MARGIN)) {
      Object.assign(own, camera, { width: camera.width + 2 * MARGIN, height: camera.height + 2 * MARGIN });
      this.#drawSheet(colour);
      this.#drawnFor = wanted;
    }
    const [sheet, stretch] = [this.#sheet, camera.scale / own.scale];
    const left = Math.round((camera.screenX(own.x) - (stretch * own.width) / 2) * devicePixelRatio);
    const top = Math.round((camera.screenY(own.y) - (stretch * own.height) / 2) * devicePixelRatio);
    pen.save();
    pen.resetTransform();
    pen.imageSmoothingEnabled = false;
    pen.drawImage(sheet, left, top, stretch * sheet.width, stretch * sheet.height);
    pen.restore();
  }

  /** @param {Frame["colour"]} colour */
  #drawSheet(colour) {
    const camera = this.#camera;
    const [width, height] = [camera.width, camera.height].map((pixels) => Math.ceil(pixels * devicePixelRatio));
    const pen = Object.assign(this.#sheet, { width, height }).getContext("2d");
    if (!pen) return;
    const across = (/** @type {number} */ x) => camera.screenX(x) * devicePixelRatio;
    const down = (/** @type {number} */ y) => camera.screenY(y) * devicePixelRatio;
    const lineWidth = Math.min(Math.max(1.2 * camera.scale, 1.5), 14) * devicePixelRatio;
    Object.assign(pen, { strokeStyle: colour("road"), lineWidth, lineCap: "round", lineJoin: "round" });
    for (const road of this.#ground.roads) {
      pen.beginPath();
      for (const [x, y] of road) pen.lineTo(across(x), down(y));
      pen.stroke();
    }
    pen.fillStyle = colour("wall");
    // Whole pixels leave no seam between neighbours, and a far wall keeps at least one.
    for (const [least, greatest] of this.#ground.walls) {
      const [left, right] = [Math.round(across(least[0])), Math.round(across(greatest[0]))];
      const [top, bottom] = [Math.round(down(greatest[1])), Math.round(down(least[1]))];
      if (right < 0 || bottom < 0 || left > width || top > height) continue;
      pen.fillRect(left, top, right - left || 1, bottom - top || 1);
    }
  }
}
