// The text that a new item begins with.

import { DOCUMENT } from "./schema.js";

/** @import { Schema } from "./schema.js" */

const SITUATION = `# Who is needed? A role takes an NPC unless it names another kind.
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

const ENTITY = `# Or player, place, object or fact.
kind: npc
tags: []
pos: [0, 0]
`;

/** @param {Schema} schema @param {string} section @param {string} name */
export function template(schema, section, name) {
  if (section === "situations") return SITUATION;
  if (section === "entities") return ENTITY;
  if (section === DOCUMENT) return "";
  const path = schema.pathOf(section, name);
  const keys = schema.keys(path);
  return schema
    .required(path)
    .map((key) => `# ${keys.get(key)}\n${key}:\n`)
    .join("");
}

/** What to say under an empty text. @param {string} section @param {string} name */
export function emptyHint(section, name) {
  if (section === "links")
    return `One link on each line, as in \`- {from: ada, to: bo, weight: 0.5}\`. All are of the type \`${name}\`.`;
  if (section === DOCUMENT) return "Paste a content document here, such as an example from the guide.";
  return "Press Ctrl+Space to see what may be typed.";
}
