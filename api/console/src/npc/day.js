// Today's schedule entries, on a band of 24 hours.

import { h } from "../base/dom.js";
import { DAY, HOUR, date, timeOfDay, weekday } from "../base/format.js";
import { badge, section } from "../parts/widgets.js";

/** @import { EntryView } from "callboard-api" */

/** @param {number} seconds */
const across = (seconds) => `${((100 * seconds) / DAY).toFixed(2)}%`;

/** The stretches of today that an entry covers: its own, and the end of yesterday's. @param {EntryView} entry @param {number} now */
export function stretches({ from, to, days }, now) {
  const begun = [-DAY, 0].filter((shift) => days.includes(weekday(now + shift).toLowerCase()));
  return begun
    .map((shift) => [Math.max(from + shift, 0), Math.min(to + shift, DAY)])
    .filter(([start, end]) => start < end);
}

/** @param {EntryView} entry */
function describe({ from, to, tasks, place, interruptible, when }) {
  const guard =
    interruptible === true
      ? ""
      : interruptible
        ? `; scenes need priority ${interruptible}`
        : "; no scene may interrupt";
  return `${timeOfDay(from)}–${timeOfDay(to)} ${tasks.join(", ")}${place ? ` at ${place}` : ""}${guard}${when ? `; only while ${when}` : ""}`;
}

/** @param {string} subject @param {string} when @param {boolean | null} holds Null if that is not known. */
function condition(subject, when, holds) {
  const state = holds !== null && badge(holds ? "holds now" : "false now", holds ? "good" : "muted");
  return h("small", { class: "free" }, `${subject} only while `, h("code", {}, when), " ", state);
}

/** @param {EntryView[]} entries Those of one schedule. @param {number} now */
function band(entries, now) {
  /** Where the last block of each track ends. @type {number[]} */
  const ends = [];
  const timed = entries.filter((entry) => !entry.free_time);
  const pieces = timed.flatMap((entry) => stretches(entry, now).map(([start, end]) => ({ entry, start, end })));
  const blocks = pieces
    .sort((a, b) => a.start - b.start)
    .map(({ entry, start, end }) => {
      const track = [...ends, 0].findIndex((taken) => taken <= start);
      ends[track] = end;
      const isNow = entry.counts && start <= now % DAY && now % DAY < end;
      const style = { left: across(start), width: across(end - start), "--track": track };
      const look = ["block", isNow && "counts", entry.interruptible !== true && "protected", !entry.holds && "unmet"];
      return h(
        "div",
        { class: look, style, title: describe(entry) },
        h("b", {}, entry.tasks.join(", ")),
        h("small", {}, entry.place ?? timeOfDay(entry.from)),
      );
    });
  const free = entries.find((entry) => entry.free_time);
  if (!free && !blocks.length) return null;
  const { schedule, priority, switched_on: isOn, schedule_when: when } = entries[0];
  const today = entries.filter((entry) => entry.free_time || pieces.some((piece) => piece.entry === entry));
  const conditions = today.map(({ when, holds, from, to, tasks, free_time: isFree }) => {
    const subject = isFree ? "Free time" : `${timeOfDay(from)}–${timeOfDay(to)} ${tasks.join(", ")}`;
    return when && condition(subject, when, holds);
  });
  const remarks = [!isOn && "switched off", priority !== 0 && `priority ${priority}`].filter(Boolean).join(" · ");
  return [
    h("div", { class: "schedule" }, h("b", {}, schedule), h("small", {}, remarks)),
    h("div", { class: ["band", !isOn && "off"], style: { "--tracks": Math.max(ends.length, 1) } }, blocks),
    free && h("small", { class: ["free", free.counts && "counts"] }, `In free time: ${free.tasks.join(", ")}`),
    when && condition("All of it", when, isOn || null),
    conditions,
  ];
}

/** @param {EntryView[]} entries @param {number} now */
export function daySection(entries, now) {
  const hours = [0, 3, 6, 9, 12, 15, 18, 21].map((hour) =>
    h("span", { style: { left: across(hour * HOUR) } }, timeOfDay(hour * HOUR)),
  );
  const schedules = [...Map.groupBy(entries, (entry) => entry.schedule).values()].sort(
    (a, b) => b[0].priority - a[0].priority,
  );
  const bands = schedules.map((own) => band(own, now));
  const day = h(
    "div",
    { class: "day", style: { "--now": across(now % DAY) } },
    bands,
    h("div", { class: "hours" }, hours),
  );
  return section("Schedule", `${date(now)} · hatched entries resist scenes`, day);
}
