// The timeline of scenes and events. Its filter and its span are in the address, so Back and links keep them.

import { here, to, toTimeline } from "../base/address.js";
import { h, patch } from "../base/dom.js";
import { DAY, HOUR, duration, moment, plural } from "../base/format.js";
import { eventList, onMap, outcomeTone, readScene, sceneDetails } from "../parts/scenes.js";
import { button, iconButton, note, searchBox, section, segments, swatch, walkWithArrows } from "../parts/widgets.js";
import { chart } from "./chart.js";

/** @import { MakeView } from "../parts/session.js" */
/** @import { World } from "../server/client.js" */
/** @import { Event as GameEvent, SceneView } from "callboard-api" */

const SPANS = [600, HOUR, 6 * HOUR, DAY, 7 * DAY];
/** How many are read at first, and how many more at each asking. */
const PAGE = { scenes: 1000, events: 150 };

/** @param {World} world @param {"scenes" | "events"} kind @param {Record<string, string | number>} query @param {number} pages */
async function readPages(world, kind, query, pages) {
  let page = await world.get(["timeline", kind], { ...query, limit: PAGE[kind] });
  const items = page[kind];
  while (--pages > 0 && page.next !== null) {
    page = await world.get(["timeline", kind], { ...query, limit: PAGE[kind], after: page.next });
    items.push(...page[kind]);
  }
  return {
    items: items.reverse(),
    hasMore: page.next !== null,
    begins: /** @type {number | null} */ (page.history_begins),
  };
}

/** @param {Record<string, string | number | null>} change */
function adjust(change) {
  const { item, options } = here();
  const all = Object.entries({ ...Object.fromEntries(options), ...change }).filter(([, value]) => value);
  location.replace(to("timeline", item, Object.fromEntries(all.map(([key, value]) => [key, String(value)]))));
}

/** @param {string} id @param {SceneView | null} scene @param {GameEvent[]} events @param {number} now */
function details(id, scene, events, now) {
  const close = iconButton("cross", "Close", () => location.assign(toTimeline("")));
  const watch = scene && !scene.outcome && h("a", { class: "button", href: onMap(scene.id) }, "Watch on the map");
  return [
    section(`Scene ${id}`, close, scene ? sceneDetails(scene, now) : note("History does not have its start."), watch),
    events.length > 0 && section("Its events", null, eventList(events, now)),
  ];
}

/** @type {MakeView} */
export function timelineView(session) {
  const { world } = session;
  let [selected, text, span, mustReveal, visits] = ["", "", 6 * HOUR, false, 0];
  /** Where the chart ends, while it does not follow the clock. @type {number | null} */
  let until = null;
  const pages = { scenes: 1, events: 1 };

  const search = searchBox("Filter by any name", (filter) => adjust({ filter }), { asTyped: true });
  const [controls, list] = [h("div", { class: "row" }), h("div", { class: "log" })];
  const panel = h("aside", { class: "panel", hidden: true });
  const lanes = walkWithArrows(h("div", { class: "chart", role: "group", "aria-label": "Scenes" }), ".tracks a");
  const key = [null, "completed", "aborted"].map((outcome) =>
    h("span", { class: "row" }, swatch(outcomeTone({ outcome })), outcome ?? "running"),
  );
  const toolbar = h("div", { class: "toolbar" }, search, h("div", { class: "row grow key" }, key), controls);
  const element = h("div", { class: "view timeline" }, h("div", { class: "stack" }, toolbar, lanes, list), panel);

  const endOfChart = () => Math.max(until ?? session.clock.time + span / 50, span);

  function showControls() {
    /** @param {number} by */
    const move = (by) => {
      const end = endOfChart() + by;
      adjust({ until: end >= session.clock.time ? null : Math.round(Math.max(end, span)) });
    };
    patch(
      controls,
      h(
        "div",
        { class: "segments" },
        button("Earlier", () => move(-span / 2), { disabled: endOfChart() <= span }),
        button("Later", () => move(span / 2), { disabled: until === null }),
        button("Now", () => move(Infinity), { disabled: until === null }),
      ),
      segments(
        "Span",
        SPANS.map((choice) => [choice, duration(choice)]),
        span,
        (choice) => adjust({ span: choice }),
      ),
    );
  }

  /** @param {keyof typeof pages} kind */
  const more = (kind) => button(`Show earlier ${kind}`, () => (pages[kind]++, session.refresh()));

  /** Moves the chart to a scene that was chosen elsewhere. @param {SceneView} scene */
  function reveal({ started, ended }) {
    const now = session.clock.time;
    if ((ended ?? now) < endOfChart() - span || started > endOfChart())
      adjust({ until: started + span / 2 < now ? Math.round(started + span / 2) : null });
  }

  return {
    element,
    open({ item, options }) {
      const before = [text, span, until].join();
      mustReveal ||= item !== selected;
      [selected, text, until] = [item, options.get("filter") ?? "", Math.max(Number(options.get("until")), 0) || null];
      span = SPANS.find((choice) => choice === Number(options.get("span"))) ?? 6 * HOUR;
      if ([text, span, until].join() !== before) pages.scenes = pages.events = 1;
      const input = search.querySelector("input");
      if (input && !input.matches(":focus")) input.value = text;
      visits++;
      showControls();
    },
    async refresh() {
      const [visit, end] = [visits, endOfChart()];
      const from = end - span;
      const query = { text, ...(until !== null && { to: end }) };
      const [scenes, events, scene, own] = await Promise.all([
        readPages(world, "scenes", { ...query, from }, pages.scenes),
        readPages(world, "events", query, pages.events),
        selected ? readScene(world, selected) : null,
        selected ? world.get(["events"], { scene: selected, last: 60 }) : null,
      ]);
      if (visit !== visits) return;
      if (mustReveal && scene) reveal(scene);
      mustReveal = false;
      const [now, begins] = [session.clock.time, scenes.begins];
      const known = Math.max(from, begins ?? 0);
      const ending =
        begins !== null && `History begins at ${moment(begins)}. Earlier events were dropped, or came before a load.`;
      showControls();
      patch(
        lanes,
        chart(scenes.items, { from, span, now }, selected),
        !scenes.items.length &&
          known < end &&
          note(`No ${text && "such "}scene from ${moment(known)} to ${moment(end)}.`),
        scenes.hasMore &&
          note(`These are only the latest ${plural(scenes.items.length, "scene")} of this span. `, more("scenes")),
        !scenes.hasMore && known > from && note(ending),
      );
      const last = events.hasMore ? h("div", {}, more("events")) : note(ending || (!events.items.length && "None."));
      patch(list, section("Events", "latest first", eventList(events.items, now), last));
      panel.hidden = !own;
      patch(panel, own && details(selected, scene, own.events, now));
    },
  };
}
