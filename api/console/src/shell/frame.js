// One world's console: the bar along the top, and the view under it.

import { here, to, toItem } from "../base/address.js";
import { h, patch } from "../base/dom.js";
import { icon } from "../base/icons.js";
import { poll } from "../base/poll.js";
import { Drafts } from "../editor/drafts.js";
import { DOCUMENT } from "../editor/schema.js";
import { editorView } from "../editor/view.js";
import { guideDialog } from "../guide/dialog.js";
import { mapView } from "../map/view.js";
import { npcView } from "../npc/view.js";
import { toasts } from "../parts/toast.js";
import { iconButton, prose } from "../parts/widgets.js";
import { plotView } from "../plot/view.js";
import { Refusal } from "../server/client.js";
import { timelineView } from "../timeline/view.js";
import { worldView } from "../world/view.js";
import { clockControls } from "./clock.js";
import { brand, signOutButton } from "./entry-pages.js";
import { bindKeys, helpDialog } from "./keys.js";
import { toggleTheme } from "./theme.js";

/** @import { IconName } from "../base/icons.js" */
/** @import { MakeView, Session } from "../parts/session.js" */
/** @import { World } from "../server/client.js" */
/** @import { Grant, ServerClock } from "callboard-api" */

/** @type {{id: string, title: string, icon: IconName, make: MakeView, rest: number}[]} */
const VIEWS = [
  { id: "map", title: "Map", icon: "map", make: mapView, rest: 200 },
  { id: "timeline", title: "Timeline", icon: "timeline", make: timelineView, rest: 700 },
  { id: "people", title: "People", icon: "person", make: npcView, rest: 400 },
  { id: "content", title: "Content", icon: "pen", make: editorView, rest: 1000 },
  { id: "plots", title: "Plots", icon: "plot", make: plotView, rest: 1000 },
  { id: "world", title: "World", icon: "globe", make: worldView, rest: 2000 },
];
const CLOCK_REST = 250;

/** @param {string} current @param {string[]} worlds */
function worldPicker(current, worlds) {
  const options = [...new Set([...worlds, current])].map((id) =>
    h("option", { value: id, selected: id === current }, id),
  );
  const onchange = () => location.assign(to(here().view, "", {}, picker.value));
  const picker = h("select", { class: "world", "aria-label": "World", onchange }, options);
  return picker;
}

/**
 * @param {{world: World, clock: ServerClock, grant: Grant, worlds: string[]}} start
 * @param {() => void} restart Starts again from signing in.
 * @param {AbortSignal} closed
 */
export function frame({ world, clock, grant, worlds }, restart, closed) {
  /** @type {Session} */
  const session = {
    world,
    clock,
    grant,
    may: (...scopes) => scopes.some((scope) => grant.scopes.includes(scope)),
    refresh() {},
    openGuide: () => guide.open(),
  };
  const guide = guideDialog((name, text) => {
    const drafts = new Drafts(world.id);
    drafts.set(DOCUMENT, name, drafts.get(DOCUMENT, name) ?? { text, base: "", version: null });
    location.assign(toItem(DOCUMENT, name));
  });
  /** What is wrong with reading the clock, and with reading the view. */
  const troubles = { clock: "", view: "" };
  const controls = clockControls(session, () =>
    tell("clock", "The server does not answer. What you see may be out of date."),
  );
  const tabs = h("nav", { class: "tabs", "aria-label": "Views" });
  const trouble = h("div", { class: "trouble", role: "alert" });
  const main = h("main", { tabindex: -1 });
  const help = helpDialog();
  /** Where each view was left, so that its tab leads back there. @type {Map<string, string>} */
  const left = new Map();
  /** @type {{id: string, view: ReturnType<MakeView>, closer: AbortController} | undefined} */
  let shown;

  /** @param {keyof typeof troubles} source @param {string} message */
  function tell(source, message) {
    troubles[source] = message;
    const worst = troubles.clock || troubles.view;
    patch(
      trouble,
      worst && [icon("warning"), h("span", {}, prose(worst)), h("span", { class: "muted" }, "Trying again…")],
    );
  }

  /** @param {keyof typeof troubles} source @param {() => Promise<void>} read */
  async function watch(source, read) {
    try {
      await read();
      tell(source, "");
    } catch (error) {
      if (!(error instanceof Refusal)) reportError(error);
      else if (error.status === 401 || error.code === "unknown_world") return closed.aborted ? undefined : restart();
      tell(source, /** @type {Error} */ (error).message);
    }
  }

  function navigate() {
    const address = here();
    if (address.world !== world.id) return restart();
    const entry = VIEWS.find(({ id }) => id === (address.view === "situations" ? "content" : address.view)) ?? VIEWS[0];
    if (shown?.id !== entry.id) {
      shown?.closer.abort();
      const closer = new AbortController();
      const signal = AbortSignal.any([closed, closer.signal]);
      const view = entry.make(session, signal);
      shown = { id: entry.id, view, closer };
      const hadFocus = main.contains(document.activeElement);
      main.replaceChildren(view.element);
      if (hadFocus) main.focus();
      session.refresh = poll(() => watch("view", view.refresh), entry.rest, signal);
    }
    shown.view.open(address);
    session.refresh();
    left.set(entry.id, entry.id === "map" ? to("map", address.item) : location.hash);
    document.title = [address.item, entry.title, world.id, "Callboard"].filter(Boolean).join(" · ");
    const links = VIEWS.map(({ id, title, icon: name }) =>
      h(
        "a",
        { href: left.get(id) ?? to(id), title, "aria-current": id === entry.id ? "page" : null },
        icon(name),
        h("span", {}, title),
      ),
    );
    patch(tabs, links);
  }

  const goTo = VIEWS.map(({ id }, index) => [index + 1, () => location.assign(left.get(id) ?? to(id))]);
  bindKeys(
    {
      ...Object.fromEntries(goTo),
      p: controls.togglePause,
      "[": () => controls.changeSpeed(-1),
      "]": () => controls.changeSpeed(1),
      g: guide.open,
      t: toggleTheme,
      "?": () => help.showModal(),
      "/": () => /** @type {HTMLElement | null} */ (main.querySelector("[type=search]"))?.focus(),
    },
    closed,
  );
  window.addEventListener("hashchange", navigate, { signal: closed });

  const tools = h(
    "div",
    { class: "tools" },
    iconButton("book", "Guide", guide.open),
    iconButton("theme", "Light or dark", toggleTheme),
    iconButton("keys", "Keyboard shortcuts", () => help.showModal()),
    signOutButton(grant, restart),
  );
  const top = h("header", { class: "top" }, brand(), worldPicker(world.id, worlds), tabs, controls.element, tools);
  poll(() => watch("clock", controls.read), CLOCK_REST, closed);
  navigate();
  return [top, trouble, main, toasts, help, guide.element];
}
