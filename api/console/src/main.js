// Finds out who the reader is and which world they want, then hands over to the frame.
//
// Imports point down: `shell`, then the views (`editor`, `guide`, `map`, `npc`, `plot`, `timeline`, `world`), then `parts`, `server`
// and `base`.

import { here, to } from "./base/address.js";
import { h } from "./base/dom.js";
import { note, prose } from "./parts/widgets.js";
import { Refusal, World, request } from "./server/client.js";
import { frame } from "./shell/frame.js";
import { entryPage, noWorlds, signIn, signOutButton } from "./shell/entry-pages.js";
import { applyTheme } from "./shell/theme.js";

const RETRY_MILLISECONDS = 2000;
let closer = new AbortController();

/** @param {AbortSignal} closed @returns {Promise<Node[]>} */
async function page(closed) {
  /** Shows a page that may soon be out of date. @param {Node} node */
  const forNow = (node) => {
    setTimeout(() => closed.aborted || start(), RETRY_MILLISECONDS);
    window.addEventListener("hashchange", start, { signal: closed });
    return [node];
  };
  /** @type {import("callboard-api").Grant | undefined} */
  let grant;
  try {
    grant = /** @type {NonNullable<typeof grant>} */ (await request("GET", ["access"]));
    const listed = await request("GET", ["worlds"]);
    const worlds = listed.worlds.map((/** @type {{id: string}} */ { id }) => id);
    if (!worlds.length && (!here().world || here().world === grant.world)) {
      window.addEventListener("hashchange", start, { signal: closed });
      return noWorlds(grant, start, closed);
    }
    if (!here().world) history.replaceState(null, "", to("map", "", {}, worlds[0]));
    const world = new World(here().world);
    const clock = await world.get(["clock"]);
    if (closed.aborted) return [];
    return here().world === world.id ? frame({ world, clock, grant, worlds }, start, closed) : page(closed);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.status === 401) return [signIn(error.code === "bad_token", start)];
    const wayOut = [403, 404].includes(error.status)
      ? h("a", { href: "#/" }, "Open another world")
      : note("Trying again…");
    const ways = h("div", { class: "row apart" }, wayOut, grant && signOutButton(grant, start));
    return forNow(entryPage("Cannot open this world", h("p", {}, prose(error.message)), ways));
  }
}

async function start() {
  closer.abort();
  const { signal } = (closer = new AbortController());
  const nodes = await page(signal);
  if (signal.aborted) return;
  // A notice that has not changed stays, and so does the focus in it.
  if (!nodes[0].isEqualNode(document.body.firstChild) || document.forms.length) document.body.replaceChildren(...nodes);
  document.querySelector(".entry-page")?.querySelector("input")?.focus();
}

applyTheme();
start();
