// What the designer has typed, kept in the browser. The server keeps a spec's meaning, and not its comments or layout.

import { stored } from "../base/storage.js";
import { toYaml } from "./yaml.js";

/**
 * @typedef {object} Draft
 * @property {string} text
 * @property {string | null} published The text of the stored spec; null if there was none.
 * @property {string | null} spec The stored spec as JSON, to tell whether it has changed since.
 */

const STARTER = `# Who is needed? A role takes an NPC unless it names another kind.
roles:
  first: {}
  second:
    where:
      - dist(first, second) < 20

# What do they do?
phases:
  - name: meet
    play:
      first:
        sequence:
          - do: go_to(second)
          - wait: 10m

# Leave this out, and it starts by itself whenever it can be cast.
start: manual
`;

/** @param {unknown} spec */
const digest = (spec) => (spec ? JSON.stringify(spec) : null);

export class Drafts {
  #store;

  /** @param {string} world */
  constructor(world) {
    this.#store = stored("localStorage", "drafts", world);
  }

  /** @returns {Map<string, Draft>} */
  #all() {
    try {
      return new Map(JSON.parse(this.#store.get() ?? "[]"));
    } catch {
      return new Map();
    }
  }

  /** The names of those that are not published as typed. */
  unpublished() {
    return [...this.#all()].filter(([, draft]) => draft.text !== draft.published).map(([name]) => name);
  }

  /** @param {string} name @param {Draft | null} draft */
  set(name, draft) {
    const all = this.#all();
    if (draft) all.set(name, draft);
    else all.delete(name);
    this.#store.set(JSON.stringify([...all]));
  }

  /**
   * What to show for a situation: what was typed, unless that was published and the stored spec has moved on.
   * @param {string} name @param {Record<string, unknown> | undefined} spec
   * @returns {Draft}
   */
  open(name, spec) {
    const kept = this.#all().get(name);
    if (kept && (kept.text !== kept.published || !isStale(kept, spec))) return kept;
    const published = spec ? toYaml(spec) : null;
    return { text: published ?? STARTER, published, spec: digest(spec) };
  }
}

/** Whether somebody else has changed the stored spec since the draft was begun. @param {Draft} draft @param {unknown} spec */
export function isStale(draft, spec) {
  return draft.spec !== digest(spec);
}
