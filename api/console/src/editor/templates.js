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

const DECK = `# A situation joins it with "deck:" and this name, and is drawn by its "odds".
every: 2h
draw: 1
when: 7 <= hour < 21
`;

const TEMPLATE = `# An entity without an id.
# A role with "spawn" makes those whom it lacks from this.
names: [rook, vex, morl]
tags: [stranger]
`;

const LINES = `# Give an action line("this name", other) as an argument.
# The speaker is self.
params: [other]
say:
  plain: Good day, {other}.
  late:
    if: hour >= 20
    text: You are out late, {other}.
`;

const TRANSLATION = `# Name this for its language, such as de.
# Each line is SET-LINE = TEXT, in Fluent.
|
  # hello-plain = Guten Tag, { $other }.
`;

const GROUND = `# "#" is a wall and "." is open. The first row has the least y.
origin: [0, 0]
grid:
  - "............"
  - ".####...###."
  - ".#........#."
  - ".#........#."
  - ".##########."
  - "............"
`;

const SHAPE = `# A place takes it with "shape:" and this name.
# Or polygon: [[0, 0], [10, 0], [0, 10]]
box: [20, 6]
`;

const SENSE = `# NPCs notice whoever has these tags.
# With "at" instead, they notice the event of this name.
tags: [stranger]
every: 2s
effects: tag(self, "wary", 5m)
`;

const INFLUENCE_MAP = `# Whoever has these tags adds to it.
# Read it with influence("this name", x), or see it on the map.
tags: [stranger]
strength: 1
radius: 25
`;

const CONTEST = `# Two take turns to pick up sticks, and whoever takes the last one wins.
sides: [first, second]
variables: {sticks: 10, last: 0}
moves:
  take:
    for: {count: [1, 2, 3]}
    if: count <= sticks
    effects:
      - sticks -= count
      - last = mover
over: sticks == 0
# What the ending is worth to the first side.
score: 1 if last == 0 else -1
`;

const FUZZY = `# Any expression can call it by this name.
# A set is a triangle of three numbers, or a trapezoid of four.
inputs:
  health: {low: [0, 0, 6], high: [2, 10, 10]}
  gap: {close: [0, 0, 2, 8], far: [4, 12, 20, 20]}
output: {timid: [0, 0, 0.6], bold: [0.4, 1, 1]}
rules:
  - {if: health.low and gap.close, then: timid}
  - {if: health.high or gap.far, then: bold}
`;

/** Each can be published as it is, in any world. */
const STARTERS = new Map([
  ["situations", SITUATION],
  ["entities", ENTITY],
  ["decks", DECK],
  ["templates", TEMPLATE],
  ["lines", LINES],
  ["translations", TRANSLATION],
  ["ground", GROUND],
  ["shapes", SHAPE],
  ["senses", SENSE],
  ["influence_maps", INFLUENCE_MAP],
  ["contests", CONTEST],
  ["fuzzy", FUZZY],
  [DOCUMENT, ""],
]);

/** @param {Schema} schema @param {string} section @param {string} name */
export function template(schema, section, name) {
  const starter = STARTERS.get(section);
  if (starter !== undefined) return starter;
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
