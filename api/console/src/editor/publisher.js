// The requests that try, publish and start the text of one item. That text may also be a whole document.

import { Refusal } from "../server/client.js";

/** @import { Session } from "../parts/session.js" */
/** @import { DraftItem, DraftTrial, Published, SceneView } from "callboard-api" */
/** @import { Schema } from "./schema.js" */
/** @typedef {{situation: string, pin?: Record<string, string[]>}} Start */

/** @param {unknown} error @returns {error is Refusal} */
const isNotCast = (error) => error instanceof Refusal && error.code === "not_cast";

export class Publisher {
  /** The version that each item had when the panel first said that the document replaces it. @type {Map<string, string | null>} */
  #seen = new Map();

  /** @param {Session} session @param {Schema} schema @param {string} section @param {string} name */
  constructor(session, schema, section, name) {
    this.world = session.world;
    this.schema = schema;
    this.section = section;
    this.name = name;
  }

  /** @param {string} text */
  isDocument(text) {
    return this.schema.isDocument(text, this.section, this.name);
  }

  /** @param {Pick<DraftItem, "section" | "name">} item */
  isOwn({ section, name }) {
    return section === this.section && name === this.name;
  }

  /** @param {string} text */
  #texts(text) {
    const whole = `${text.trimEnd()}\n`;
    return [this.isDocument(text) ? { text: whole } : { text: whole, section: this.section, name: this.name }];
  }

  /** @param {string} text @param {object} search @returns {Promise<DraftTrial>} */
  async try(text, search) {
    const json = { texts: this.#texts(text), situation: this.name, search };
    /** @type {DraftTrial} */
    const reply = await this.world.send("POST", ["drafts", "preview"], { json });
    for (const { section, name, replaces = null } of reply.items)
      if (!this.#seen.has(`${section}/${name}`)) this.#seen.set(`${section}/${name}`, replaces);
    return reply;
  }

  /** @param {string} text @param {string | null} version That of the item which it may replace. @param {Start} [start] @returns {Promise<Published>} */
  async publish(text, version, start) {
    const items = this.isDocument(text) ? (await this.try(text, { budget: 1 })).items : [this];
    const expect = items.map(({ section, name }) => ({
      section,
      name,
      version: this.isOwn({ section, name }) ? version : this.#seen.get(`${section}/${name}`),
    }));
    // Whoever has been told of a refusal may try again.
    this.#seen.clear();
    return this.world.send("POST", ["drafts"], { json: { texts: this.#texts(text), expect, start } });
  }

  /** @param {string | null} version */
  remove(version) {
    const item = { section: this.section, name: this.name };
    return this.world.send("POST", ["drafts"], { json: { remove: [item], expect: [{ ...item, version }] } });
  }

  /**
   * Starts the cast that was shown, or if the clock has taken that away, any other.
   * @param {Required<Start>} start @param {(start: Start) => Promise<SceneView>} begin
   * @returns {Promise<{scene: SceneView, isAsShown: boolean}>}
   */
  async start({ situation, pin }, begin) {
    try {
      return { scene: await begin({ situation, pin }), isAsShown: true };
    } catch (error) {
      if (!isNotCast(error)) throw error;
    }
    try {
      return { scene: await begin({ situation }), isAsShown: false };
    } catch (error) {
      if (!isNotCast(error)) throw error;
      const reasons = error.whyNot?.blockers.slice(0, 2).map(({ message }) => message) ?? [];
      throw new Error(`It cannot start now: ${reasons.join("; ") || (error.whyNot?.summary ?? error.message)}`);
    }
  }
}
