// The game time, with pause, speed and skip.

import { h, patch } from "../base/dom.js";
import { date, duration, number, timeOfDay } from "../base/format.js";
import { attempt } from "../parts/toast.js";
import { button, iconButton } from "../parts/widgets.js";

/** @import { Session } from "../parts/session.js" */

const RATES = [1, 5, 20, 60, 300, 1200, 3600];
const SKIPS = [600, 3600, 8 * 3600];

/** @param {Session} session */
export function clockControls(session) {
  const element = h("div", { class: "clock", role: "group", "aria-label": "Clock" });
  const mayDrive = session.may("designer", "game");

  /** @param {"PUT" | "POST"} method @param {string[]} path @param {object} json */
  const send = (method, path, json) =>
    attempt(async () => {
      session.clock = await session.world.send(method, path, { json });
      render();
      session.refresh();
    });
  /** @param {{rate?: number, paused?: boolean}} setting */
  const set = (setting) => send("PUT", ["clock"], setting);

  /** @param {number} rate */
  function speeds(rate) {
    const rates = [...new Set([...RATES, rate])].sort((a, b) => a - b);
    const options = rates.map((value) =>
      h("option", { value, selected: value === rate, "data-key": `${value} ${value === rate}` }, `${number(value)}×`),
    );
    /** @param {{target: HTMLSelectElement}} event */
    const onchange = ({ target }) => set({ rate: Number(target.value) });
    const release = h("option", { value: 0, "data-key": "release" }, "Off");
    return h(
      "select",
      { "aria-label": "Speed", title: "Game seconds per second", disabled: !mayDrive, onchange },
      options,
      release,
    );
  }

  function controls() {
    const { rate, paused } = session.clock;
    const disabled = !mayDrive;
    if (rate === 0) {
      const title = "Only a game's steps move this world's time. If no game is attached, let the server move it.";
      return button("Run the clock", () => set({ rate: 20, paused: false }), { title, disabled });
    }
    const skips = SKIPS.map((dt) =>
      button(`+${duration(dt)}`, () => send("POST", ["clock", "skip"], { dt }), {
        "aria-label": `Skip ${duration(dt)}`,
        disabled,
      }),
    );
    return [
      iconButton(paused ? "play" : "pause", paused ? "Resume" : "Pause", togglePause, { disabled }),
      speeds(rate),
      h("div", { class: "segments skips" }, skips),
    ];
  }

  function render() {
    const { time, paused } = session.clock;
    const face = h(
      "div",
      { class: ["face", paused && "paused"] },
      h("small", {}, date(time)),
      h("b", {}, timeOfDay(time, true)),
    );
    patch(element, face, controls());
  }

  function togglePause() {
    if (mayDrive && session.clock.rate > 0) set({ paused: !session.clock.paused });
  }

  /** @param {1 | -1} direction */
  function changeSpeed(direction) {
    const { rate } = session.clock;
    const next = direction > 0 ? RATES.find((other) => other > rate) : RATES.findLast((other) => other < rate);
    if (mayDrive && rate > 0 && next) set({ rate: next });
  }

  render();
  return { element, render, togglePause, changeSpeed };
}
