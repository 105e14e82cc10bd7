// Where a published contest or fuzzy function is tried out, beside its text.

import { h, patch } from "../base/dom.js";
import { note, prose, section as panelSection } from "../parts/widgets.js";
import { Refusal } from "../server/client.js";
import { contestBench } from "./contest.js";
import { fuzzyBench } from "./fuzzy.js";

/** @import { World } from "../server/client.js" */

/**
 * @typedef {object} Bench
 * @property {string} title
 * @property {HTMLElement} element
 * @property {() => void} reload Takes up the version that is published now.
 */

/**
 * Does one piece of work at a time, and of those that have waited only the last. A refusal is shown under the bench.
 * @typedef {(work: () => Promise<void>) => void} Ask
 */

/** @type {Map<string, (world: World, name: string, ask: Ask) => Bench>} */
const BENCHES = new Map([
  ["contests", contestBench],
  ["fuzzy", fuzzyBench],
]);

/** Null for a section that has none. @param {World} world @param {string} section @param {string} name */
export function benchPanel(world, section, name) {
  const make = BENCHES.get(section);
  if (!make) return null;
  const [notice, trouble] = [h("div"), h("div", { class: "error", role: "status" })];
  /** @type {(() => Promise<void>) | undefined} */
  let waiting;
  let queue = Promise.resolve();
  /** @param {unknown} error */
  const complain = (error) =>
    error instanceof Refusal
      ? patch(trouble, prose(error.diagnostics[0]?.message ?? error.message))
      : reportError(error);
  /** @type {Ask} */
  const ask = (work) => {
    waiting = work;
    queue = queue.then(() => (work === waiting ? work().then(() => patch(trouble), complain) : undefined));
  };
  const bench = make(world, name, ask);
  /** @type {string | undefined} */
  let loaded;
  return {
    element: panelSection(bench.title, "uses the published version", notice, bench.element, trouble),
    /** @param {string | undefined} version The published one, if there is one. @param {boolean} isEdited */
    show(version, isEdited) {
      const text = version ? isEdited && "Your edits count here once you publish them." : "Publish it to try it here.";
      patch(notice, text && note(text));
      bench.element.hidden = trouble.hidden = !version;
      if (version && version !== loaded) bench.reload();
      loaded = version;
    },
  };
}
