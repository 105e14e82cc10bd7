import { svg } from "./dom.js";

/** Strokes on a grid of 16 by 16. */
const PATHS = {
  map: "M1.5 4l4.3-1.5 4.4 1.5 4.3-1.5V12l-4.3 1.5-4.4-1.5-4.3 1.5zM5.8 2.5V12M10.2 4v9.5",
  timeline: "M2 3.5h6M5.5 8H14M3.5 12.5h7",
  person: "M8 7.5a2.7 2.7 0 100-5.4 2.7 2.7 0 000 5.4zM2.7 14c.4-2.6 2.4-4 5.3-4s4.9 1.4 5.3 4",
  pen: "M2.5 13.5l.7-3.2 7.9-7.9 2.5 2.5-7.9 7.9zM9.5 4l2.5 2.5",
  plot: "M1.5 6.5h3v3h-3zM11.5 2h3v3h-3zM11.5 11h3v3h-3zM4.5 8H8M11.5 3.5H8v9h3.5",
  play: "M4.5 2.8v10.4L13 8z",
  pause: "M5.2 3v10M10.8 3v10",
  search: "M7 11.7a4.7 4.7 0 100-9.4 4.7 4.7 0 000 9.4zM10.5 10.5L14 14",
  theme: "M13.5 9.5A5.8 5.8 0 016.5 2.5a5.8 5.8 0 107 7z",
  keys: "M1.5 4h13v8.5h-13zM4.5 7h.01M8 7h.01M11.5 7h.01M5.5 9.8h5",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  check: "M3 8.5l3.2 3.2L13 4.5",
  cross: "M4 4l8 8M12 4l-8 8",
  warning: "M8 2.2l6.3 11.3H1.7zM8 6.5v3.2M8 11.6h.01",
  clock: "M8 14A6 6 0 108 2a6 6 0 000 12zM8 4.8V8l2.2 1.4",
  dot: "M8 10a2 2 0 100-4 2 2 0 000 4z",
  book: "M8 4c-1.5-1.2-3.6-1.5-6-1.3v9.6c2.4-.2 4.5.1 6 1.3 1.5-1.2 3.6-1.5 6-1.3V2.7c-2.4-.2-4.5.1-6 1.3zM8 4v9.6",
  globe: "M8 14A6 6 0 108 2a6 6 0 000 12zM2 8h12M8 2c3 3.2 3 8.8 0 12M8 2c-3 3.2-3 8.8 0 12",
  download: "M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M2.5 13.5h11",
  upload: "M8 10.7v-8M4.8 5.7L8 2.5l3.2 3.2M2.5 13.5h11",
  leave: "M6.5 2.5h-4v11h4M6.5 8H14M11 5l3 3-3 3",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": true }, svg("path", { d: PATHS[name] }));
}
