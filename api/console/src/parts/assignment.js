import { h } from "../base/dom.js";
import { value } from "../base/format.js";
import { onMap } from "./scenes.js";
import { badge } from "./widgets.js";

/** @import { ActionView, Assignment } from "callboard-api" */

/** @param {ActionView} action */
function call({ name, args, state }) {
  const text = `${name}(${Object.values(args).map(value).join(", ")})`;
  return [h("code", {}, text), state === "cancel" && badge("cancelling", "warn")];
}

/** What an NPC is doing, on one line. @param {Assignment} assignment */
export function assignmentLine({ source, scene, situation, role, task, brain, actions }) {
  const work = scene
    ? h("span", {}, h("b", {}, role), " in ", h("a", { href: onMap(scene) }, situation))
    : (task ?? brain) && h("b", {}, task ?? brain);
  return h("div", { class: "row wrap" }, badge(source, source), work, actions.map(call));
}
