// What the server's JSON Schema says of content: its sections, and the keys and words that may stand anywhere.

import { scan } from "./keys.js";

/** @typedef {Record<string, any>} Shape */

/** A section that no server has: a text that is a whole document. */
export const DOCUMENT = "document";

export class Schema {
  #definitions;

  /** @param {Shape} document */
  constructor(document) {
    this.#definitions = document.definitions;
    /** Each section's name and description. */
    this.sections = this.keys([]);
    this.sections.delete("format");
  }

  /** All that a shape may be, and the items of any list among that. @param {Shape | boolean | undefined} shape @returns {Shape[]} */
  #choices(shape, seen = new Set()) {
    if (typeof shape !== "object" || seen.has(shape)) return [];
    seen.add(shape);
    const named = this.#definitions[shape.$ref?.split("/").at(-1)];
    const inner = [named, shape.items, shape.anyOf, shape.allOf, shape.oneOf].flat();
    return [shape, ...inner.flatMap((other) => this.#choices(other, seen))];
  }

  /** @param {string[]} path From the top of a document. */
  #at(path) {
    /** @param {Shape[]} shapes @param {string} key */
    const under = (shapes, key) =>
      shapes.flatMap(({ properties = {}, additionalProperties }) =>
        this.#choices(Object.hasOwn(properties, key) ? properties[key] : additionalProperties),
      );
    return path.reduce(under, this.#choices(this.#definitions.Content));
  }

  /** The keys that may stand under a path, with their descriptions. @param {string[]} path @returns {Map<string, string>} */
  keys(path) {
    const all = this.#at(path).flatMap((shape) => Object.entries(shape.properties ?? {}));
    return new Map(all.map(([key, shape]) => [key, shape.description ?? ""]));
  }

  /** The values that the schema spells out for a path. @param {string[]} path @returns {string[]} */
  words(path) {
    const words = (/** @type {Shape} */ shape) =>
      shape.enum ?? shape.examples ?? (shape.type === "boolean" ? ["true", "false"] : []);
    return [...new Set(this.#at(path).flatMap(words))];
  }

  /** @param {string[]} path @returns {string[]} */
  required(path) {
    return this.#at(path).find((shape) => shape.required)?.required ?? [];
  }

  /** Where the text of an item stands in a document. @param {string} section @param {string} name */
  pathOf(section, name) {
    return this.#at([section]).some((shape) => shape.type === "array") ? [section] : [section, name];
  }

  /** Whether a text in the editor of an item is a whole document. @param {string} text @param {string} section @param {string} name */
  isDocument(text, section, name) {
    if (section === DOCUMENT) return true;
    const own = this.keys(this.pathOf(section, name));
    return scan(text).paths.some(([key, inner]) => inner === undefined && this.sections.has(key) && !own.has(key));
  }
}
