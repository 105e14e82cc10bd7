// What the designer has typed and not yet published. Each tab keeps drafts of its own, which outlast it.

import { stored, storedUnder } from "../base/storage.js";

/**
 * @typedef {object} Draft
 * @property {string} text
 * @property {string} base The text that it was begun from.
 * @property {string | null} version The version of that; null if the item did not exist.
 */

/** A reload goes on under the same name. A copy of a tab finds the name still in use, and takes another. */
function nameThisTab() {
  const left = stored("sessionStorage", "tab");
  const name = left.get() ?? crypto.getRandomValues(new Uint32Array(2)).join("-");
  left.set(null);
  addEventListener("pagehide", () => left.set(name));
  addEventListener("pageshow", () => left.set(null));
  return name;
}

const THIS_TAB = nameThisTab();
/** So that a draft which the browser has no room for lasts as long as the page. @type {Map<string, ReturnType<typeof stored>>} */
const stores = new Map();

/** @param {string[]} path */
function storeAt(...path) {
  const key = JSON.stringify(path);
  const store = stores.get(key) ?? stored("localStorage", "draft", ...path);
  stores.set(key, store);
  return store;
}

export class Drafts {
  #world;

  /** @param {string} world */
  constructor(world) {
    this.#world = world;
    // The first release kept one list of situations for all tabs.
    const shared = stored("localStorage", "drafts", world);
    for (const [name, { text, published, etag }] of JSON.parse(shared.get() ?? "[]")) {
      const draft = { text, base: published ?? "", version: etag?.replaceAll('"', "") ?? null };
      if (text !== published) this.set("situations", name, draft);
    }
    shared.set(null);
  }

  /** @param {string} section @param {string} name @returns {Draft | null} */
  get(section, name, tab = THIS_TAB) {
    return JSON.parse(storeAt(this.#world, section, name, tab).get() ?? "null");
  }

  /** @param {string} section @param {string} name @param {Draft | null} draft */
  set(section, name, draft, tab = THIS_TAB) {
    storeAt(this.#world, section, name, tab).set(draft && JSON.stringify(draft));
  }

  /** The names of a section's items that any tab has a draft of. @param {string} section */
  names(section) {
    return storedUnder("draft", this.#world, section).map(([name]) => name);
  }

  /** The other tabs, open or closed, that have a draft of an item. @param {string} section @param {string} name */
  otherTabs(section, name) {
    return storedUnder("draft", this.#world, section, name)
      .map(([tab]) => tab)
      .filter((tab) => tab !== THIS_TAB);
  }
}
