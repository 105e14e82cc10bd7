// Text on the canvas. A label that would cover an earlier one is left out.

import { shorten } from "../base/format.js";

const [HEIGHT, MOST_LABELS, MOST_TRIES, MOST_LETTERS] = [17, 120, 600, 44];

export class Labels {
  /** @type {{x: number, y: number, width: number}[]} */
  #taken = [];
  #tries = 0;

  /** @param {CanvasRenderingContext2D} pen @param {string} family */
  constructor(pen, family) {
    this.pen = pen;
    this.family = family;
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  }

  /**
   * @param {string} whole
   * @param {number} x
   * @param {number[]} heights The values of y to try, in order.
   * @param {{colour: string, ground: string, isPill?: boolean}} look
   */
  put(whole, x, heights, { colour, ground, isPill = false }) {
    if (this.#taken.length >= MOST_LABELS || ++this.#tries > MOST_TRIES) return;
    const { pen } = this;
    const text = shorten(whole, MOST_LETTERS);
    pen.font = `${isPill ? 600 : 500} 11px ${this.family}`;
    const width = pen.measureText(text).width + (isPill ? 14 : 4);
    const y = heights.find((y) =>
      this.#taken.every(
        (other) => Math.abs(other.y - y) >= HEIGHT - 3 || 2 * Math.abs(other.x - x) >= other.width + width,
      ),
    );
    if (y === undefined) return;
    this.#taken.push({ x, y, width });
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
