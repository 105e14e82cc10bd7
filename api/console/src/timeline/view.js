// The timeline of scenes and events.

import { to } from "../base/address.js";
import { h, patch } from "../base/dom.js";
import { DAY, HOUR, duration, moment } from "../base/format.js";
import { eventList, onMap, outcomeTone, sceneDetails } from "../parts/scenes.js";
import { button, iconButton, note, searchBox, section, segments, swatch, walkWithArrows } from "../parts/widgets.js";
import { nullIfMissing } from "../server/client.js";
import { chart } from "./chart.js";

/** @import { MakeView } from "../parts/session.js" */
/** @import { Event as GameEvent, SceneView } from "callboard-api" */

const SPANS = [600, HOUR, 6 * HOUR, DAY, 7 * DAY];
const [MOST_READ, MOST_LISTED] = [1000, 150];

/** Whether a scene or an event has some text in any of its values. @param {unknown} data @param {string} text @returns {boolean} */
function mentions(data, text) {
  if (typeof data === "string") return data.toLowerCase().includes(text);
  return typeof data === "object" && data !== null && Object.values(data).some((part) => mentions(part, text));
}

/** @type {MakeView} */
export function timelineView(session) {
  const { world } = session;
  let [selected, filter, span, cursor] = ["", "", 6 * HOUR, -1];
  /** Where the chart ends, while it does not follow the clock. @type {number | null} */
  let until = null;
  let mustReveal = false;
  /** @type {SceneView[]} */
  let scenes = [];
  /** @type {GameEvent[]} */
  let events = [];
  /** @type {{scene: SceneView | null, events: GameEvent[]} | null} */
  let detail = null;

  /** @param {() => void} change */
  const adjust = (change) => {
    change();
    render();
  };
  const search = searchBox("Filter by any name", (text) => adjust(() => (filter = text.toLowerCase())), {
    asTyped: true,
  });
  const [controls, list, panel] = [
    h("div", { class: "row" }),
    h("div", { class: "log" }),
    h("aside", { class: "panel" }),
  ];
  const lanes = walkWithArrows(h("div", { class: "chart", role: "group", "aria-label": "Scenes" }), ".tracks a");
  const key = [null, "completed", "aborted"].map((outcome) =>
    h("span", { class: "row" }, swatch(outcomeTone({ outcome })), outcome ?? "running"),
  );
  const toolbar = h("div", { class: "toolbar" }, search, h("div", { class: "row grow key" }, key), controls);
  const element = h("div", { class: "view timeline" }, h("div", { class: "stack" }, toolbar, lanes, list), panel);

  function render() {
    const now = session.clock.time;
    const endOfChart = () => Math.max(until ?? now + span / 50, span);
    if (mustReveal && detail?.scene?.id === selected) {
      const { started, ended } = detail.scene;
      const isOutside = (ended ?? now) < endOfChart() - span || started > endOfChart();
      if (isOutside) until = started + span / 2 < now ? started + span / 2 : null;
      mustReveal = false;
    }
    const end = endOfChart();
    const from = end - span;
    /** @param {number} by */
    const move = (by) => adjust(() => (until = end + by >= now ? null : Math.max(end + by, span)));
    patch(
      controls,
      h(
        "div",
        { class: "segments" },
        button("Earlier", () => move(-span / 2), { disabled: from <= 0 }),
        button("Later", () => move(span / 2), { disabled: until === null }),
        button("Now", () => move(Infinity), { disabled: until === null }),
      ),
      segments(
        "Span",
        SPANS.map((choice) => [choice, duration(choice)]),
        span,
        (choice) => adjust(() => (span = choice)),
      ),
    );
    const shown = scenes.filter(
      (scene) => scene.started <= end && (scene.ended ?? now) >= from && mentions(scene, filter),
    );
    patch(
      lanes,
      chart(shown, { from, span, now }, selected),
      !shown.length && note(`No ${filter && "such "}scene from ${moment(from)} to ${moment(end)}.`),
    );
    const listed = events.filter((event) => event.time <= end && mentions(event, filter)).slice(-MOST_LISTED);
    patch(
      list,
      section(
        "Events",
        "latest first",
        listed.length ? eventList(listed, now) : note("None among the latest thousand."),
      ),
    );
    panel.hidden = detail === null;
    patch(panel, detail && details(detail, now));
  }

  /** @param {NonNullable<typeof detail>} detail @param {number} now */
  function details({ scene, events }, now) {
    const close = iconButton("cross", "Close", () => location.assign(to("timeline")));
    const watch = scene && !scene.outcome && h("a", { class: "button", href: onMap(scene.id) }, "Watch on the map");
    return [
      section(
        `Scene ${selected}`,
        close,
        scene ? sceneDetails(scene, now) : note("It is no longer among the latest scenes."),
        watch,
      ),
      events.length > 0 && section("Its events", null, eventList(events, now)),
    ];
  }

  return {
    element,
    open({ item }) {
      [selected, mustReveal] = [item, true];
    },
    async refresh() {
      const [head, running] = await Promise.all([world.get(["events"], { last: 0 }), world.get(["scenes"])]);
      let past = scenes.filter((scene) => scene.outcome);
      // Every end that is kept has an event, so the past stands while the log does.
      if (head.cursor !== cursor) {
        const [latest, ended] = await Promise.all([
          world.get(["events"], { last: MOST_READ }),
          world.get(["scenes"], { past: true }),
        ]);
        [cursor, events, past] = [head.cursor, latest.events, ended.scenes];
      }
      const byId = new Map([...running.scenes, ...past].map((scene) => [scene.id, scene]));
      scenes = [...byId.values()].sort((a, b) => a.started - b.started);
      const reads = selected && [
        world.get(["scenes", selected]).catch(nullIfMissing),
        world.get(["events"], { scene: selected, last: 60 }),
      ];
      detail = reads ? await Promise.all(reads).then(([scene, page]) => ({ scene, events: page.events })) : null;
      render();
    },
  };
}
