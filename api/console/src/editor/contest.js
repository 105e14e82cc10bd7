// Setting up a position of a contest, and seeing what the search makes of it.

import { h, patch } from "../base/dom.js";
import { decisionView, sideName } from "../parts/decision.js";
import { note, segments } from "../parts/widgets.js";

/** @import { World } from "../server/client.js" */
/** @import { MapEntity } from "callboard-api" */
/** @import { Ask, Bench } from "./bench.js" */

const MOST_OFFERED = 1000;

/** A number or a bool if it reads as one, and otherwise a text. @param {string} text */
function literal(text) {
  try {
    return JSON.parse(text.replace(/^(-?)\./, "$10."));
  } catch {
    return text;
  }
}

/** @param {World} world @param {string} name @param {Ask} ask @returns {Bench} */
export function contestBench(world, name, ask) {
  /** @type {{sides?: string[], variables?: Record<string, unknown>, each_side?: Record<string, unknown>}} */
  let spec = {};
  let [mover, isStale] = [0, true];
  const [table, turn, result] = [h("table", { class: "position" }), h("div"), h("div")];
  const people = h("datalist", { id: "contestants" });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    ask(decide);
  };
  const submit = h("button", { class: "button primary" }, "Find the move");
  const form = h(
    "form",
    { class: "rows", onsubmit, onchange: onsubmit },
    table,
    people,
    h("small", {}, "A box that is left empty is as at the start."),
    h("div", { class: "row wrap apart" }, turn, submit),
  );
  const roles = () => [0, 1].map((side) => spec.sides?.[side] ?? `side ${side}`);
  /** What is typed in the boxes of one row. @param {string} row */
  const typed = (row) =>
    [...form.querySelectorAll("input")].filter((input) => input.name === row).map((input) => input.value.trim());

  function showTurn() {
    /** @param {number} side */
    const choose = (side) => {
      mover = side;
      showTurn();
      ask(decide);
    };
    const choices = roles().map((role, side) => /** @type {[number, string]} */ ([side, `${role} moves`]));
    patch(turn, segments("Who moves", choices, mover, choose));
  }

  async function load() {
    const [content, map] = await Promise.all([world.get(["content"]), world.get(["map"])]);
    spec = content.contests?.[name] ?? {};
    const ids = /** @type {MapEntity[]} */ (map.entities)
      .filter(({ kind, source }) => (kind === "npc" || kind === "player") && source !== "dead")
      .slice(0, MOST_OFFERED)
      .map(({ id }) => id);
    /** @param {string} row @param {string} label @param {unknown} start */
    const box = (row, label, start, props = {}) =>
      h("input", { name: row, "aria-label": label, placeholder: String(start), autocomplete: "off", ...props });
    /** @param {string} key @param {string} title @param {Node[]} cells */
    const row = (key, title, cells) => h("tr", { "data-key": key }, h("th", { scope: "row" }, title), cells);
    const players = roles().map((role, side) =>
      h("td", {}, box("(sides)", `Who is ${role}`, "nobody", { list: people.id, value: ids[side] })),
    );
    patch(
      table,
      h(
        "tr",
        {},
        h("th"),
        roles().map((role, side) => h("th", {}, sideName(side, role))),
      ),
      row("(sides)", "played by", players),
      Object.entries(spec.each_side ?? {}).map(([variable, start]) =>
        row(
          variable,
          variable,
          roles().map((role) => h("td", {}, box(variable, `${variable} of ${role}`, start))),
        ),
      ),
      Object.entries(spec.variables ?? {}).map(([variable, start]) =>
        row(variable, variable, [h("td", { colspan: 2 }, box(variable, variable, start))]),
      ),
    );
    patch(
      people,
      ids.map((value) => h("option", { value })),
    );
    showTurn();
  }

  /** The request's variables, and the name of one that lacks a side's value. */
  function position() {
    const given = Object.entries({ ...spec.variables, ...spec.each_side }).flatMap(([variable, start]) => {
      // A start that is an expression is known only to the server, which takes both sides' values or neither.
      const known = typeof start === "string" ? undefined : start;
      const values = typed(variable).map((text) => (text ? literal(text) : known));
      return typed(variable).some(Boolean) ? { variable, values } : [];
    });
    return {
      variables: Object.fromEntries(
        given.map(({ variable, values }) => [variable, values.length > 1 ? values : values[0]]),
      ),
      halfGiven: given.find(({ values }) => values.includes(undefined))?.variable,
    };
  }

  async function decide() {
    try {
      if (isStale) {
        isStale = false;
        await load().catch((error) => ((isStale = true), Promise.reject(error)));
      }
      const [{ variables, halfGiven }, sides] = [position(), typed("(sides)")];
      if (halfGiven) return patch(result, note(`Give ${halfGiven} for both sides, or for neither.`));
      const json = { variables, mover, ...(sides.every(Boolean) && { sides }) };
      const decision = await world.send("POST", ["contests", name, "moves"], { json });
      patch(result, decisionView(decision, json.mover, json.sides ?? roles()));
    } catch (error) {
      patch(result);
      throw error;
    }
  }

  return {
    title: "Try a position",
    element: h("div", { class: "bench" }, form, result),
    reload() {
      isStale = true;
      ask(decide);
    },
  };
}
