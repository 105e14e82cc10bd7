// One influence map, as a wash over the part of the world that is in sight.

import { h, patch } from "../base/dom.js";
import { number } from "../base/format.js";
import { nullIfMissing } from "../server/client.js";

/** @import { World } from "../server/client.js" */
/** @import { InfluenceReply } from "callboard-api" */
/** @import { Camera } from "./camera.js" */
/** @import { Frame } from "./paint.js" */

const SAMPLES = 96;
/** That of the greatest value in sight. The legend's ramp in `map.css` has the same. */
const OPACITY = 0.6;
/** No position is farther from the origin. */
const FARTHEST = 1e12;

export class Influence {
  #chosen = "";
  /** `most` is the greatest value in it, whatever its sign. @type {InfluenceReply & {from: number[], to: number[], most: number} | null} */
  #field = null;
  #image = new OffscreenCanvas(SAMPLES, SAMPLES);
  /** The colour that the image has, or nothing if it is out of date. */
  #drawnIn = "";
  #picker = h("select", { "aria-label": "Influence map" });
  #scale = h("div", { class: "row" });
  element = h("div", { class: "influence", hidden: true }, this.#picker, this.#scale);

  /** @param {() => void} onChoice */
  constructor(onChoice) {
    this.#picker.onchange = () => {
      this.#chosen = this.#picker.value;
      this.#show(null);
      onChoice();
    };
  }

  /** @param {string[]} names The world's maps. */
  offer(names) {
    const option = (/** @type {string} */ value) =>
      h("option", { value, "data-key": value }, value || "No influence map");
    patch(this.#picker, ["", ...names].map(option));
    this.element.hidden = !names.length;
    if (names.includes(this.#chosen)) return;
    this.#chosen = "";
    this.#show(null);
  }

  /** @param {World} world @param {Camera} camera */
  async read(world, { x, y, width, height, scale }) {
    const name = this.#chosen;
    if (!name) return;
    const [from, to] = [-0.5, 0.5].map((side) =>
      [x + (side * width) / scale, y + (side * height) / scale].map((at) =>
        Math.min(Math.max(at, -FARTHEST), FARTHEST),
      ),
    );
    /** @type {InfluenceReply | null} */
    const reply = await world
      .send("POST", ["influence_maps", name, "samples"], { json: { from, to, samples: SAMPLES } })
      .catch(nullIfMissing);
    if (name === this.#chosen) this.#show(reply && { ...reply, from, to });
  }

  /** @param {InfluenceReply & {from: number[], to: number[]} | null} samples */
  #show(samples) {
    const values = samples?.rows.flat() ?? [];
    const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
    const most = Math.max(high, -low);
    [this.#field, this.#drawnIn] = [samples && { ...samples, most }, ""];
    const ramp = (/** @type {string} */ kind) => h("i", { class: ["ramp", kind] });
    const legend = most
      ? [low < 0 && [number(-most), ramp("below")], h("span", {}, 0), high > 0 && [ramp("above"), number(most)]]
      : "0 everywhere in sight";
    patch(this.#scale, samples && legend);
  }

  /** @param {Frame} frame */
  paint({ pen, camera, colour }) {
    if (!this.#field?.most) return;
    const { rows, from, to, most } = this.#field;
    if (this.#drawnIn !== colour("above")) {
      const [above, below] = ["above", "below"].map((name) => colour(name).match(/\d+/g)?.map(Number) ?? []);
      const pixels = new ImageData(SAMPLES, SAMPLES);
      for (const [index, value] of rows.toReversed().flat().entries()) {
        pixels.data.set(value < 0 ? below : above, 4 * index);
        pixels.data[4 * index + 3] = (255 * OPACITY * Math.abs(value)) / most;
      }
      this.#image.getContext("2d")?.putImageData(pixels, 0, 0);
      this.#drawnIn = colour("above");
    }
    const [width, height] = [0, 1].map((axis) => (to[axis] - from[axis]) * camera.scale);
    pen.drawImage(this.#image, camera.screenX(from[0]), camera.screenY(to[1]), width, height);
  }
}
