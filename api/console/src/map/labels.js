// Text on the canvas. A label that would cover an earlier one is left out.

import { shorten } from "../base/format.js";

const [HEIGHT, CLEARANCE, MOST_TRIES, MOST_LETTERS] = [17, 13, 200, 44];
const SIDES = { above: [0, -1], below: [0, 1], left: [-1, 0], right: [1, 0] };

/** @typedef {{x: number, y: number, width: number, height: number}} Box Its middle, and its size. */

export class Labels {
  /** @type {Box[]} */
  #taken = [];
  #tries = 0;

  /** @param {CanvasRenderingContext2D} pen @param {string} family */
  constructor(pen, family) {
    this.pen = pen;
    this.family = family;
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  }

  /** Keeps labels off a dot. @param {number} x @param {number} y @param {number} radius */
  avoid(x, y, radius) {
    this.#taken.push({ x, y, width: 2 * radius, height: CLEARANCE });
  }

  /** Takes the first of some boxes that covers nothing, if one does. @param {Box[]} boxes */
  take(boxes) {
    const box = boxes.find(({ x, y, width, height }) =>
      this.#taken.every(
        (other) =>
          2 * Math.abs(other.y - y) >= other.height + height || 2 * Math.abs(other.x - x) >= other.width + width,
      ),
    );
    if (box) this.#taken.push(box);
    return box;
  }

  /**
   * @param {string} whole
   * @param {{x: number, y: number, radius: number}} disc What it names.
   * @param {(keyof typeof SIDES)[]} sides Where to try it, in order.
   * @param {{colour: string, ground: string, isPill?: boolean}} look
   */
  put(whole, disc, sides, { colour, ground, isPill = false }) {
    if (++this.#tries > MOST_TRIES) return;
    const { pen } = this;
    const text = shorten(whole, MOST_LETTERS);
    pen.font = `${isPill ? 600 : 500} 11px ${this.family}`;
    const width = pen.measureText(text).width + (isPill ? 14 : 4);
    const boxes = sides.map((side) => {
      const [right, down] = SIDES[side];
      const [x, y] = [disc.x + right * (disc.radius + width / 2 + 1), disc.y + down * (disc.radius + 10)];
      return { x, y, width, height: CLEARANCE };
    });
    const box = this.take(boxes);
    if (!box) return;
    const { x, y } = box;
    if (isPill) {
      pen.fillStyle = ground;
      pen.beginPath();
      pen.roundRect(x - width / 2, y - HEIGHT / 2 - 1, width, HEIGHT + 1, HEIGHT / 2);
      pen.fill();
    } else {
      Object.assign(pen, { strokeStyle: ground, lineWidth: 3 });
      pen.strokeText(text, x, y);
    }
    pen.fillStyle = colour;
    pen.fillText(text, x, y);
  }
}
