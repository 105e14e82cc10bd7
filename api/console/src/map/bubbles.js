// What people are saying. Each bubble takes the nearest free room, and its tail leads back to the speaker.

import { shorten } from "../base/format.js";

/** @import { Box, Labels } from "./labels.js" */
/** @import { Marker } from "./model.js" */
/** @import { Frame } from "./paint.js" */

const [WIDEST, LINE, PADDING, MOST_LINES, MOST_LETTERS, MOST_BUBBLES] = [170, 15, 7, 4, 160, 24];
/** Where to try a bubble, in order: pixels from its speaker, and then to the right and down. */
const PLACES = [10, 30, 56, 90, 130].flatMap((gap) =>
  [-1, 1, 0].flatMap((down) => (down ? [0, 1, -1] : [1, -1]).map((right) => ({ gap, right, down }))),
);

/** Breaks a text between words, or within one that is wider than a line. @param {string} text @param {(line: string) => boolean} fits */
export function wrap(text, fits) {
  const lines = [""];
  for (const word of text.trim().split(/\s+/)) {
    const last = lines.length - 1;
    if (lines[last] && fits(`${lines[last]} ${word}`)) {
      lines[last] += ` ${word}`;
      continue;
    }
    if (lines[last]) lines.push("");
    for (const letter of fits(word) ? [word] : word) {
      if (!fits(lines[lines.length - 1] + letter)) lines.push("");
      lines[lines.length - 1] += letter;
    }
  }
  return lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES - 1), `${lines[MOST_LINES - 1]}…`] : lines;
}

/** One for whom there is no room gets no bubble. @param {Frame} frame @param {Labels} labels @param {Marker[]} speakers The most wanted first. */
export function paintBubbles({ pen, camera, colour, font, dot }, labels, speakers) {
  pen.font = `12px ${font}`;
  const widthOf = (/** @type {string} */ line) => pen.measureText(line).width;
  /** @param {Box} box */
  const isOnScreen = ({ x, y, width, height }) =>
    Math.abs(2 * x - camera.width) + width <= camera.width && Math.abs(2 * y - camera.height) + height <= camera.height;
  const bubbles = speakers.slice(0, MOST_BUBBLES).flatMap(({ entity, screenX, screenY }) => {
    const lines = wrap(shorten(entity.says ?? "", MOST_LETTERS), (line) => widthOf(line) <= WIDEST);
    const [width, height] = [Math.max(...lines.map(widthOf)) + 2 * PADDING, lines.length * LINE + PADDING];
    const boxes = PLACES.map(({ gap, right, down }) => ({
      x: screenX + right * (width / 2 + (down ? gap / 2 - 12 : dot + gap)),
      y: screenY + down * (height / 2 + dot + gap),
      width: width + 4,
      height: height + 4,
    }));
    const box = labels.take(boxes.filter(isOnScreen));
    return box ? { x: box.x, y: box.y, width, height, lines, screenX, screenY } : [];
  });
  Object.assign(pen, { strokeStyle: colour("bubble-edge"), fillStyle: colour("bubble-edge"), lineWidth: 1 });
  // Every tail lies under every bubble.
  for (const { x, y, width, height, screenX, screenY } of bubbles) {
    const rootX = Math.min(Math.max(screenX, x - width / 2 + 9), x + width / 2 - 9);
    const rootY = Math.min(Math.max(screenY, y - height / 2 + 5), y + height / 2 - 5);
    const length = Math.hypot(screenX - rootX, screenY - rootY) || 1;
    const [alongX, alongY] = [(screenX - rootX) / length, (screenY - rootY) / length];
    pen.beginPath();
    pen.moveTo(rootX - 4 * alongY, rootY + 4 * alongX);
    pen.lineTo(screenX - dot * alongX, screenY - dot * alongY);
    pen.lineTo(rootX + 4 * alongY, rootY - 4 * alongX);
    pen.fill();
  }
  for (const { x, y, width, height, lines } of bubbles) {
    pen.fillStyle = colour("bubble");
    pen.beginPath();
    pen.roundRect(x - width / 2, y - height / 2, width, height, 8);
    pen.fill();
    pen.stroke();
    pen.fillStyle = colour("text");
    lines.forEach((line, index) => pen.fillText(line, x, y + (index - (lines.length - 1) / 2) * LINE + 0.5));
  }
}
