// A world with a little of every system, and a browser to look at it with.

import { readFileSync } from "node:fs";

import { browse, serveWorld } from "./support.js";

export const ARENA = readFileSync(new URL("arena.yaml", import.meta.url), "utf8");

export async function open(t, content = ARENA) {
  const [server, page] = await Promise.all([serveWorld(t, content), browse(t)]);
  return {
    server,
    page,
    go: (view) => page.goto(`${server.url}/#/w/${view}`),
    start: (situation, pin) => server.call("POST", "/w/scenes", { situation, pin }),
    step: (dt, ...changes) => server.call("POST", "/w/step", { dt, changes }),
    post: (text) => server.call("POST", "/w/drafts", { texts: [{ text }] }),
  };
}
