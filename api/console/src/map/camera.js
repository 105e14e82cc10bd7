// Which part of the world the canvas shows. The world's y runs up the screen.

/** @typedef {[number, number]} Point */
/** @typedef {{x: number, y: number, radius: number}} Disc */

const [LEAST_SCALE, MOST_SCALE] = [1e-10, 400];

export class Camera {
  x = 0;
  y = 0;
  /** Pixels per unit. */
  scale = 1;
  width = 1;
  height = 1;

  /** @param {number} x */
  screenX(x) {
    return (x - this.x) * this.scale + this.width / 2;
  }

  /** @param {number} y */
  screenY(y) {
    return (this.y - y) * this.scale + this.height / 2;
  }

  /** Whether any of a disc is in sight, given in pixels. @param {number} x @param {number} y @param {number} radius */
  sees(x, y, radius) {
    return x > -radius && y > -radius && x < this.width + radius && y < this.height + radius;
  }

  /** Drags the world by some pixels. @param {number} right @param {number} down */
  pan(right, down) {
    this.x -= right / this.scale;
    this.y += down / this.scale;
  }

  /** Zooms about a point of the screen, which stays where it is. @param {number} factor */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    this.pan(this.width / 2 - x, this.height / 2 - y);
    this.scale = Math.min(Math.max(this.scale * factor, LEAST_SCALE), MOST_SCALE);
    this.pan(x - this.width / 2, y - this.height / 2);
  }

  /** Shows all of the discs, and at least `span` units across. @param {Disc[]} discs */
  fit(discs, span = 20) {
    if (!discs.length) return;
    let [left, right, bottom, top] = [Infinity, -Infinity, Infinity, -Infinity];
    for (const { x, y, radius } of discs) {
      [left, right] = [Math.min(left, x - radius), Math.max(right, x + radius)];
      [bottom, top] = [Math.min(bottom, y - radius), Math.max(top, y + radius)];
    }
    [this.x, this.y] = [(left + right) / 2, (bottom + top) / 2];
    const scale = Math.min(this.width / Math.max(right - left, span), this.height / Math.max(top - bottom, span));
    this.scale = Math.max(0.88 * scale, LEAST_SCALE);
  }
}
