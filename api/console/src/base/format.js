// Game time, numbers and values as people read them.

export const HOUR = 3600;
export const DAY = 24 * HOUR;
const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

/** `08:05`, or `08:05:09`. @param {number} time */
export function timeOfDay(time, withSeconds = false) {
  const parts = [(time % DAY) / HOUR, (time % HOUR) / 60, ...(withSeconds ? [time % 60] : [])];
  return parts.map((part) => String(Math.floor(part)).padStart(2, "0")).join(":");
}

/** `Tue`. @param {number} time */
export function weekday(time) {
  return WEEKDAYS[((Math.floor(time / DAY) % 7) + 7) % 7];
}

/** `Tue, day 1`. @param {number} time */
export function date(time) {
  return `${weekday(time)}, day ${Math.floor(time / DAY)}`;
}

/** `Tue, day 1, 08:05`. @param {number} time */
export function moment(time) {
  return `${date(time)}, ${timeOfDay(time)}`;
}

/** The two largest units: `2h 5m`. @param {number} seconds */
export function duration(seconds) {
  const whole = Math.round(seconds);
  const counts = [whole / DAY, (whole % DAY) / HOUR, (whole % HOUR) / 60, whole % 60].map(Math.floor);
  const first = counts.findIndex((count) => count > 0);
  const shown = counts.map((count, unit) => (count > 0 && unit <= first + 1 ? count + "dhms"[unit] : ""));
  return shown.filter(Boolean).join(" ") || "0s";
}

const NUMBERS = new Intl.NumberFormat("en", {
  maximumFractionDigits: 2,
  maximumSignificantDigits: 2,
  roundingPriority: "morePrecision",
  signDisplay: "negative",
});

/** @param {number} value */
export function number(value) {
  return NUMBERS.format(value);
}

/** `1 scene`, `2 scenes`. @param {number} count @param {string} noun */
export function plural(count, noun, nouns = `${noun}s`) {
  return `${number(count)} ${count === 1 ? noun : nouns}`;
}

/** Any JSON value, on one line. @param {unknown} data @returns {string} */
export function value(data) {
  if (typeof data === "number") return number(data);
  if (data === null || data === undefined) return "–";
  if (Array.isArray(data)) return data.map(value).join(", ") || "–";
  if (typeof data !== "object") return String(data);
  const entries = Object.entries(data).map(([key, item]) => `${key}: ${value(item)}`);
  return entries.join("; ");
}

/** A code such as `out_of_budget` as words. @param {string} code */
export function words(code) {
  return code.replaceAll("_", " ");
}

/** @param {string} text @param {number} most */
export function shorten(text, most) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

/** @param {number} share */
export function percent(share) {
  return `${Math.round(share * 100)}%`;
}
