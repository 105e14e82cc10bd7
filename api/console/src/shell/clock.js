// The game time, with pause, speed and skip. It shows what the server has said, never what was asked of it.

import { h, patch } from "../base/dom.js";
import { date, duration, moment, number, timeOfDay } from "../base/format.js";
import { attempt } from "../parts/toast.js";
import { badge, button, iconButton } from "../parts/widgets.js";

/** @import { Session } from "../parts/session.js" */

const RATES = [1, 5, 20, 60, 300, 1200, 3600];
const SKIPS = [600, 3600, 8 * 3600];
/** A server that has not told the time for this many milliseconds is taken to have stalled. */
const PATIENCE = 3000;

/** @param {Session} session @param {() => void} onStall */
export function clockControls(session, onStall) {
  const element = h("div", { class: "clock", role: "group", "aria-label": "Clock" });
  const mayDrive = session.may("designer", "game");
  /** The kinds of request that are under way. Another would only pile up behind it. @type {Set<string>} */
  const pending = new Set();
  let [isStalled, writes] = [false, 0];

  /** @param {"PUT" | "POST"} method @param {string[]} path @param {object} json */
  async function send(method, path, json) {
    if (mayDrive && !isStalled && !pending.has(method)) {
      pending.add(method);
      render();
      await attempt(async () => {
        session.clock = await session.world.send(method, path, { json });
        writes++;
      });
      pending.delete(method);
      session.refresh();
    }
    render();
  }
  /** @param {{rate?: number, paused?: boolean}} setting */
  const set = (setting) => send("PUT", ["clock"], setting);

  /** Asks the server for the time. */
  async function read() {
    const before = writes;
    const timer = setTimeout(() => ((isStalled = true), render(), onStall()), PATIENCE);
    try {
      const clock = await session.world.get(["clock"]);
      if (writes === before) session.clock = clock;
      isStalled = false;
    } catch (error) {
      isStalled = true;
      throw error;
    } finally {
      clearTimeout(timer);
      render();
    }
  }

  /** @param {number} rate @param {boolean} disabled */
  function speeds(rate, disabled) {
    const rates = [...new Set([...RATES, rate])].sort((a, b) => a - b);
    const options = rates.map((value) => h("option", { value, "data-key": value }, `${number(value)}×`));
    /** @param {{target: HTMLSelectElement}} event */
    const onchange = ({ target }) => set({ rate: Number(target.value) });
    const release = h("option", { value: 0, "data-key": "release" }, "Off");
    const props = { class: "speed", "aria-label": "Speed", title: "Game seconds per second", disabled, onchange };
    return h("select", props, options, release);
  }

  /** @param {boolean} disabled */
  function skips(disabled) {
    const { advancing } = session.clock;
    if (advancing && pending.has("POST")) {
      const stop = () => attempt(() => session.world.send("DELETE", ["clock", "skip"]));
      return button("Stop the skip", stop, { title: `It has reached ${moment(advancing.reached)}`, disabled });
    }
    const buttons = SKIPS.map((dt) =>
      button(`+${duration(dt)}`, () => send("POST", ["clock", "skip"], { dt }), {
        "aria-label": `Skip ${duration(dt)}`,
        disabled: disabled || pending.has("POST"),
      }),
    );
    return h("div", { class: "segments skips" }, buttons);
  }

  function controls() {
    const { rate, paused } = session.clock;
    const disabled = !mayDrive || isStalled;
    if (rate === 0) {
      const title = "Only a game's steps move this world's time. If no game is attached, let the server move it.";
      return button("Run the clock", () => set({ rate: 20, paused: false }), { title, disabled });
    }
    return [
      iconButton(paused ? "play" : "pause", paused ? "Resume" : "Pause", togglePause, { disabled }),
      speeds(rate, disabled),
      skips(disabled),
    ];
  }

  function render() {
    const { time, paused, rate } = session.clock;
    const face = h(
      "div",
      { class: ["face", (paused || isStalled) && "paused"] },
      isStalled ? badge("no answer", "warn") : h("small", {}, date(time)),
      h("b", {}, timeOfDay(time, true)),
    );
    patch(element, face, controls());
    const speed = element.querySelector("select");
    if (speed && speed.value !== String(rate) && !pending.has("PUT")) speed.value = String(rate);
  }

  function togglePause() {
    if (session.clock.rate > 0) set({ paused: !session.clock.paused });
  }

  /** @param {1 | -1} direction */
  function changeSpeed(direction) {
    const { rate } = session.clock;
    const next = direction > 0 ? RATES.find((other) => other > rate) : RATES.findLast((other) => other < rate);
    if (rate > 0 && next) set({ rate: next });
  }

  render();
  return { element, read, togglePause, changeSpeed };
}
