// Applying a repair so that it can be undone, or to a fork.

import { Refusal, World } from "../server/client.js";

/** @import { Entity, Link, Repair } from "callboard-api" */
/** @typedef {Record<string, any>} Change */

const MOST_FORKS = 100;

/** @param {World} world @param {Change[]} changes */
async function send(world, changes) {
  const { notices } = await world.send("POST", ["changes"], { json: { changes } });
  if (notices.length) throw new Error(notices[0].message);
}

/** The links of a change's type at either of its ends: an exclusive one displaces others. @param {World} world @param {Change} change */
async function linksAround(world, { from, type, to }) {
  const pages = await Promise.all([from, to].map((entity) => world.get(["links"], { entity, type })));
  const links = /** @type {Link[]} */ (pages.flatMap((page) => page.links));
  return new Map(links.map((link) => [JSON.stringify([link.from, link.to]), link]));
}

/** Makes one change, and gives those that take it back. @param {World} world @param {Change} change @returns {Promise<Change[]>} */
async function applyOne(world, change) {
  if (change.kind === "update") {
    /** @type {Entity} */
    const { attrs, pos } = await world.get(["entities", change.id]);
    await send(world, [change]);
    const old = Object.fromEntries(Object.keys(change.attrs ?? {}).map((name) => [name, attrs[name]]));
    const tags = { add_tags: change.remove_tags, remove_tags: change.add_tags };
    return [{ kind: "update", id: change.id, attrs: old, ...tags, ...("pos" in change && { pos }) }];
  }
  const before = await linksAround(world, change);
  await send(world, [change]);
  const after = await linksAround(world, change);
  // With the clock running, other links may have changed too.
  const isItself = (/** @type {Link} */ { from, to }) =>
    [from, to].every((end) => end === change.from || end === change.to);
  const made = [...after].filter(([key, link]) => !before.has(key) && isItself(link));
  const lost = [...before].filter(
    ([key, link]) => !after.has(key) || (isItself(link) && after.get(key)?.weight !== link.weight),
  );
  return [
    ...made.map(([, { from, type, to }]) => ({ kind: "unlink", from, type, to })),
    ...lost.map(([, link]) => ({ kind: "link", ...link })),
  ];
}

/** Applies a repair, and gives the way to undo it. @param {World} world @param {Repair} repair */
export async function applyRepair(world, { changes }) {
  /** @type {Change[]} */
  const back = [];
  for (const change of changes) back.unshift(...(await applyOne(world, change)));
  return () => send(world, back);
}

/** Applies a repair to a new fork, and gives the fork's id. @param {World} world @param {Repair} repair */
export async function repairOnFork(world, { changes }) {
  for (let count = 1; ; count++) {
    const id = `${[...world.id].slice(0, 100).join("")}-trial-${count}`;
    try {
      await world.send("POST", ["forks"], { json: { id } });
    } catch (error) {
      if (error instanceof Refusal && error.code === "world_exists" && count < MOST_FORKS) continue;
      throw error;
    }
    await send(new World(id), changes);
    return id;
  }
}
