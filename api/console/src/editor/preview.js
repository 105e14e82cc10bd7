// The panel that tries the text against the world, as it is typed and as the world moves on.

import { h, patch } from "../base/dom.js";
import { plural } from "../base/format.js";
import { poll } from "../base/poll.js";
import { diagnosticList } from "../parts/diagnostics.js";
import { attempt } from "../parts/toast.js";
import { button, prose, section, segments } from "../parts/widgets.js";
import { Refusal } from "../server/client.js";
import { applyRepair, repairOnFork } from "./repairs.js";
import { itemSection, marksOf, previewSections, previewVerdict, verdict } from "./results.js";

/** @import { Session } from "../parts/session.js" */
/** @import { DraftTrial, Repair } from "callboard-api" */
/** @import { CodeBox } from "./code.js" */
/** @import { Mark } from "./marks.js" */
/** @import { Publisher, Start } from "./publisher.js" */

/**
 * @typedef {object} Subject
 * @property {Publisher} publisher
 * @property {CodeBox} code
 * @property {(start: Required<Start>) => void} start
 * @property {(fork: string) => string} carry Takes the draft to another world, and gives its address there.
 */

const [TYPING_PAUSE, WORLD_PAUSE] = [300, 1500];

/** @param {Session} session @param {Subject} subject @param {AbortSignal} closed */
export function previewPanel(session, { publisher, code, start, carry }, closed) {
  const options = { live: true, mode: "start", seed: 0 };
  const mayChange = session.may("designer", "game", "director");
  const settings = h("div", { class: "toolbar", hidden: publisher.section !== "situations" });
  const [head, applied, body] = [h("div", { role: "status" }), h("div"), h("div")];
  let [isWanted, followsWorld, timer, status] = [true, false, 0, ""];
  /** @type {{found: Mark[], text: string, instead: Mark[]}} */
  const marks = { found: [], text: "", instead: [] };
  /** The repairs that have been applied here. @type {{message: string, undo: () => Promise<void>}[]} */
  let repairs = [];
  const wake = poll(run, WORLD_PAUSE, closed);

  function again() {
    isWanted = true;
    wake();
  }

  /** @param {Partial<typeof marks>} change */
  function mark(change) {
    Object.assign(marks, change);
    code.mark(marks.instead.length ? marks.instead : marks.text === code.text ? marks.found : [], code.text);
  }

  /** @param {Partial<typeof options>} change */
  function choose(change) {
    Object.assign(options, change);
    showSettings();
    again();
  }

  function showSettings() {
    patch(
      settings,
      segments(
        "What counts",
        [
          [true, "Right now"],
          [false, "Pattern alone"],
        ],
        options.live,
        (live) => choose({ live }),
      ),
      segments(
        "Which cast",
        [
          ["start", "As it would start"],
          ["any", "Any cast"],
          ["best", "Best"],
        ],
        options.mode,
        (mode) => choose({ mode }),
      ),
    );
  }

  /** @param {typeof repairs} now */
  function showApplied(now) {
    repairs = now;
    const rows = repairs.map((repair) => {
      const undo = () =>
        attempt(() => repair.undo().then(() => showApplied(repairs.filter((other) => other !== repair))));
      // An earlier one may have changed the same value.
      const disabled = repair !== repairs.at(-1);
      return h(
        "li",
        { class: "card row" },
        h("span", { class: "grow" }, prose(repair.message)),
        button("Undo", undo, { disabled }),
      );
    });
    patch(applied, rows.length > 0 && section("Applied to the world", null, h("ul", { class: "cards" }, rows)));
    again();
  }

  /** @param {Repair} repair */
  const apply = (repair) =>
    attempt(async () => {
      const undo = await applyRepair(session.world, repair);
      showApplied([...repairs, { message: repair.message, undo }]);
    });

  /** @param {Repair} repair */
  const tryOnFork = (repair) => attempt(async () => location.assign(carry(await repairOnFork(session.world, repair))));

  /** @param {DraftTrial} reply @param {string} text */
  function show(reply, text) {
    const { diagnostics, items, situation, trial } = reply;
    /** @param {{path: string}} condition */
    const reveal = ({ path }) =>
      code.goTo(trial?.conditions.find((place) => place.path === path) ?? { line: 1, column: 1 });
    const begin = () =>
      attempt(async () => {
        if (situation && trial && text === code.text) return start({ situation, pin: trial.preview.casts[0].roles });
        // The cast on show is for a text that has been edited since.
        const typed = await publisher.try(code.text, { budget: 1 });
        if (typed.situation) start({ situation: typed.situation, pin: {} });
      });
    const actions = [
      button("Start this scene", begin, { class: "primary", disabled: !mayChange }),
      options.mode === "any" && button("Another cast", () => choose({ seed: options.seed + 1 })),
    ];
    const tools = {
      reveal,
      apply: mayChange ? apply : null,
      tryOnFork: session.may("designer", "game") && session.grant.world === null ? tryOnFork : null,
      hasSlips: diagnostics.some(({ code }) => code === "near_miss"),
      now: session.clock.time,
    };
    settings.hidden = !trial;
    patch(head, previewVerdict(reply));
    patch(
      body,
      diagnosticList(diagnostics, (place) => code.goTo(place)),
      publisher.isDocument(text) && itemSection(items),
      trial && previewSections(trial.preview, actions, tools),
    );
  }

  /** @param {Refusal} refusal */
  function showRefusal({ diagnostics, message }) {
    const errors = diagnostics.filter(({ severity }) => severity === "error").length;
    if (errors) patch(head, verdict("cross", "bad", plural(errors, "mistake"), "It cannot be published as it is."));
    else patch(head, verdict("warning", "warn", "It could not be tried", prose(message)));
    patch(
      body,
      diagnosticList(diagnostics, (place) => code.goTo(place)),
    );
  }

  async function run() {
    if (!isWanted && !followsWorld) return;
    const [wasWanted, { text }] = [isWanted, code];
    isWanted = false;
    try {
      // A seed of our own would make it differ from a real start.
      const reply = await publisher.try(text, options.mode === "start" ? { ...options, seed: null } : options);
      const was = status;
      [followsWorld, status] = [reply.trial?.preview.complete ?? false, reply.trial?.preview.status ?? ""];
      // A repair must not change under the hand that is about to apply it, for as long as one is needed.
      if (!wasWanted && status === was && body.querySelector(".repairs:is(:hover, :has(:focus-visible))")) return;
      mark({ found: marksOf(reply), text });
      show(reply, text);
    } catch (error) {
      if (!(error instanceof Refusal)) return reportError(error);
      [followsWorld, status] = [true, ""];
      mark({ found: marksOf(error), text });
      showRefusal(error);
    }
  }

  showSettings();
  return {
    elements: [settings, head, applied, body],
    again,
    /** @param {Mark[]} instead Marks to show in place of those of the preview. */
    markInstead: (instead) => instead.length + marks.instead.length > 0 && mark({ instead }),
    afterTyping() {
      clearTimeout(timer);
      timer = window.setTimeout(again, TYPING_PAUSE);
    },
  };
}
