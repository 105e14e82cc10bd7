// The panel that tries the text against the world, as it is typed and as the world moves on.

import { h, patch } from "../base/dom.js";
import { plural } from "../base/format.js";
import { poll } from "../base/poll.js";
import { attempt, toast } from "../parts/toast.js";
import { button, prose, segments } from "../parts/widgets.js";
import { Refusal } from "../server/client.js";
import { diagnosticList, marksOf, previewSections, previewVerdict, verdict } from "./results.js";

/** @import { Session } from "../parts/session.js" */
/** @import { Repair, Trial } from "callboard-api" */
/** @import { CodeBox } from "./code.js" */

const [TYPING_PAUSE, WORLD_PAUSE] = [300, 1500];

/**
 * @param {Session} session
 * @param {{name: string, code: CodeBox, start: (pin: Record<string, string[]>) => void}} subject
 * @param {AbortSignal} closed
 */
export function previewPanel(session, { name, code, start }, closed) {
  const options = { live: true, mode: "start", seed: 0 };
  const mayChange = session.may("designer", "game", "director");
  const [settings, head, body] = [h("div", { class: "toolbar" }), h("div", { role: "status" }), h("div")];
  let [isWanted, followsWorld, timer] = [true, false, 0];
  const wake = poll(run, WORLD_PAUSE, closed);

  function again() {
    isWanted = true;
    wake();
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

  /** @param {Repair} repair */
  const apply = ({ changes, message }) =>
    attempt(async () => {
      const { notices } = await session.world.send("POST", ["changes"], { json: { changes } });
      if (notices.length) toast(notices[0].message, "bad");
      else toast(`Applied: ${message}`);
      again();
    });

  /** @param {Trial} reply */
  function show(reply) {
    const { diagnostics, conditions, preview } = reply;
    /** @param {{path: string}} condition */
    const reveal = ({ path }) => code.goTo(conditions.find((place) => place.path === path) ?? { line: 1, column: 1 });
    const actions = [
      button("Start this scene", () => start(preview.casts[0].roles), { class: "primary", disabled: !mayChange }),
      options.mode === "any" && button("Another cast", () => choose({ seed: options.seed + 1 })),
    ];
    const tools = { reveal, apply: mayChange ? apply : null, now: session.clock.time };
    patch(head, previewVerdict(reply));
    patch(
      body,
      diagnosticList(diagnostics, (place) => code.goTo(place)),
      previewSections(preview, actions, tools),
    );
  }

  /** @param {Refusal} refusal */
  function showRefusal({ diagnostics, message }) {
    const errors = diagnostics.filter(({ severity }) => severity === "error").length;
    if (errors)
      patch(head, verdict("cross", "bad", plural(errors, "mistake"), "Mend the text to see who could play it."));
    else patch(head, verdict("warning", "warn", "It could not be tried", prose(message)));
    patch(
      body,
      diagnosticList(diagnostics, (place) => code.goTo(place)),
    );
  }

  async function run() {
    // A repair must not change under the hand that is about to apply it.
    const isInUse = body.matches(":hover") || body.querySelector(":focus-visible");
    if (!isWanted && (!followsWorld || isInUse)) return;
    isWanted = false;
    const { text } = code;
    try {
      // A seed of our own would make it differ from a real start.
      const query = options.mode === "start" ? { live: options.live, mode: options.mode } : options;
      /** @type {Trial} */
      const reply = await session.world.send("POST", ["situations", name, "preview"], { yaml: text, query });
      followsWorld = reply.preview.complete;
      code.mark(marksOf(reply), text);
      show(reply);
    } catch (error) {
      if (!(error instanceof Refusal)) return reportError(error);
      followsWorld = true;
      code.mark(marksOf(error), text);
      showRefusal(error);
    }
  }

  showSettings();
  return {
    elements: [settings, head, body],
    again,
    afterTyping() {
      clearTimeout(timer);
      timer = window.setTimeout(again, TYPING_PAUSE);
    },
  };
}
