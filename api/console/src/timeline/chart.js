// Scenes as bars on a time axis, one lane for each situation.

import { toTimeline } from "../base/address.js";
import { h } from "../base/dom.js";
import { DAY, HOUR, date, duration, number, timeOfDay } from "../base/format.js";
import { outcomeTone } from "../parts/scenes.js";
import { situationLink } from "../parts/widgets.js";

/** @import { TimelineScene } from "callboard-api" */
/** @typedef {{from: number, span: number, now: number}} Window */

const TICKS = [60, 300, 600, 1800, HOUR, 3 * HOUR, 6 * HOUR, DAY];
const MOST_TRACKS = 5;
/** The least share of the width that a bar takes, so that it can be seen and pressed. */
const LEAST_SHARE = 0.005;

/** @param {number} share */
const across = (share) => `${(share * 100).toFixed(3)}%`;

/** The seconds between ticks. @param {number} span */
function stepOf(span) {
  return TICKS.find((step) => span / step <= 12) ?? DAY;
}

/** @param {Window} window */
function ticks({ from, span }) {
  const step = stepOf(span);
  const first = Math.floor(from / step) + 1;
  const times = Array.from(
    { length: Math.ceil((from + span * 0.96) / step) - first },
    (_, index) => (first + index) * step,
  );
  return times.map((time) => {
    const label = time % DAY ? timeOfDay(time) : date(time);
    return h(
      "span",
      { class: ["tick", time % DAY === 0 && "midnight"], style: { left: across((time - from) / span) } },
      label,
    );
  });
}

/** @param {string} situation @param {TimelineScene[]} scenes In order of starting. @param {Window} window @param {string} selected */
function lane(situation, scenes, { from, span, now }, selected) {
  /** Where the last bar of each track ends. @type {number[]} */
  const ends = [];
  const bars = scenes.map((scene) => {
    const ended = scene.ended ?? now;
    const started = scene.started ?? ended;
    const left = Math.min(Math.max((started - from) / span, 0), 1 - LEAST_SHARE);
    const right = Math.max(Math.min((ended - from) / span, 1), left + LEAST_SHARE);
    const free = ends.findIndex((end) => end <= left);
    const track = free >= 0 ? free : ends.length < MOST_TRACKS ? ends.length : ends.indexOf(Math.min(...ends));
    ends[track] = right;
    const length = scene.started === null ? "begun before history does" : duration(ended - started);
    const title = `${situation} at ${timeOfDay(started)}, ${scene.outcome ?? "running"}, ${length}`;
    const style = {
      left: across(left),
      width: across(right - left),
      "--track": track,
      "--tone": `var(--${outcomeTone(scene)})`,
    };
    const current = scene.id === selected ? "true" : null;
    return h("a", {
      href: toTimeline(scene.id),
      title,
      tabindex: -1,
      style,
      "aria-current": current,
      "data-key": scene.id,
    });
  });
  return h(
    "div",
    { class: "lane", "data-key": situation },
    h("div", { class: "name" }, situationLink(situation), h("span", { class: "muted" }, number(scenes.length))),
    h("div", { class: "tracks", style: { "--tracks": ends.length } }, bars),
  );
}

/** @param {TimelineScene[]} scenes Those in the window. @param {Window} window @param {string} selected */
export function chart(scenes, window, selected) {
  const lanes = [...Map.groupBy(scenes, (scene) => scene.situation)].sort(([a], [b]) => a.localeCompare(b));
  const present = (window.now - window.from) / window.span;
  const axis = h(
    "div",
    { class: "axis" },
    h("span", { class: "tick first-day" }, date(window.from)),
    ticks(window),
    present <= 1 && h("span", { class: "now", style: { left: across(present) } }),
  );
  const { from, span } = window;
  const grid = { "--step": stepOf(span) / span, "--offset": -(from % stepOf(span)) / span };
  return [
    axis,
    h(
      "div",
      { style: grid },
      lanes.map(([situation, own]) => lane(situation, own, window, selected)),
    ),
  ];
}
