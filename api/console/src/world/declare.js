// Declaring the attributes and link types that spreadsheets use, from what the server says of them.

import { Refusal } from "../server/client.js";

/** @import { Diagnostic } from "callboard-api" */
/** @import { ContentText } from "./files.js" */

/** A column has the first of these that all its cells fit. */
const TYPES = ["number", "bool", "text"];

/** @param {string} heading */
const folded = (heading) => heading.toLowerCase().replace(/[\s_-]/g, "");

/** The names that spreadsheets use and nothing declares. @param {Diagnostic[]} diagnostics */
export function undeclared(diagnostics) {
  /** @param {string} wanted */
  const names = (wanted) => {
    const own = diagnostics.filter(({ code, file }) => code === wanted && /\.[ct]sv$/i.test(file ?? ""));
    return [...new Set(own.flatMap(({ message }) => /`(.*)`/.exec(message)?.[1] ?? []))];
  };
  return { attributes: names("unknown_attribute"), linkTypes: names("unknown_link_type") };
}

/**
 * Sends the texts with declarations for what they lack, and gives those in words.
 * @param {ContentText[]} texts @param {Diagnostic[]} diagnostics Why they were refused.
 * @param {(texts: ContentText[]) => Promise<unknown>} send It must change nothing if it is refused.
 */
export async function sendDeclared(texts, diagnostics, send) {
  /** @type {{attributes: Record<string, {type: string}>, link_types: Record<string, {symmetric: boolean}>}} */
  const declared = { attributes: Object.create(null), link_types: Object.create(null) };
  /** @param {Diagnostic[]} found */
  const learn = (found) => {
    const { attributes, linkTypes } = undeclared(found);
    for (const [name, attribute] of Object.entries(declared.attributes)) {
      const misfits = (/** @type {Diagnostic} */ { code, path }) =>
        code === "wrong_type" && folded(path.split("/attrs/")[1] ?? "") === folded(name);
      if (found.some(misfits)) attribute.type = TYPES[TYPES.indexOf(attribute.type) + 1] ?? "text";
    }
    for (const heading of attributes)
      declared.attributes[heading.toLowerCase().replace(/[\s-]+/g, "_")] ??= { type: TYPES[0] };
    for (const name of linkTypes) {
      const own = texts.filter((text) => text.link_type === name).map(({ text }) => text);
      declared.link_types[name] = { symmetric: /undirected/i.test(own.join()) && !/\bdirected/i.test(own.join()) };
    }
  };
  learn(diagnostics);
  for (;;) {
    const text = JSON.stringify(declared);
    try {
      await send([...texts, { file: "declarations.json", text }]);
      break;
    } catch (error) {
      if (error instanceof Refusal) learn(error.diagnostics);
      if (JSON.stringify(declared) === text) throw error;
    }
  }
  const attributes = Object.entries(declared.attributes).map(([name, { type }]) => `\`${name}\` as ${type}`);
  const links = Object.entries(declared.link_types).map(
    ([name, type]) => `\`${name}\` as a${type.symmetric ? " symmetric" : ""} link type`,
  );
  return [...attributes, ...links].join(", ");
}
