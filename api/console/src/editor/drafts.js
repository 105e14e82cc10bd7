// What the designer has typed, kept in the browser.

import { stored } from "../base/storage.js";
import { toYaml } from "./yaml.js";

/**
 * @typedef {object} Draft
 * @property {string} text
 * @property {string | null} published The text of the stored spec; null if there was none.
 * @property {string | null} spec The stored spec as JSON, to tell whether it has changed since.
 * @property {string} [etag] The version that it was begun from.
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

/** A situation that was posted as JSON is easier to edit as YAML. @param {string} text */
function asYaml(text) {
  try {
    return toYaml(JSON.parse(text));
  } catch {
    return text;
  }
}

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
   * What to show for a situation: what was typed and is not yet published, or else the stored text.
   * @param {string} name @param {Record<string, unknown> | undefined} spec
   * @param {{text: string, etag?: string} | null} source
   * @returns {Draft}
   */
  open(name, spec, source) {
    const kept = this.#all().get(name);
    if (kept && kept.text !== kept.published) return kept;
    const published = source && asYaml(source.text);
    return { text: published ?? STARTER, published, spec: digest(spec), etag: source?.etag };
  }
}

/** Whether somebody else has changed the stored spec since the draft was begun. @param {Draft} draft @param {unknown} spec */
export function isStale(draft, spec) {
  return draft.spec !== digest(spec);
}
