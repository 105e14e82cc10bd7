// The form that makes a world.

import { to } from "../base/address.js";
import { h } from "../base/dom.js";
import { toast } from "../parts/toast.js";
import { note } from "../parts/widgets.js";
import { request, servedJson } from "../server/client.js";
import { importBox } from "./import.js";

/** @import { Grant } from "callboard-api" */
/** @import { ContentText } from "./files.js" */

const KINDS = [
  ["starter", "The starter town", "Five people with a day's routine, and two situations."],
  ["empty", "An empty world", "The guide fills it step by step."],
  ["files", "Files and spreadsheets", "Your own content, people and links."],
];

/** @param {Grant} grant */
export function createForm(grant) {
  if (!grant.scopes.includes("designer")) return note("Making a world here needs a token with the scope designer.");
  const name = h("input", {
    required: true,
    value: grant.world,
    readonly: grant.world !== null,
    placeholder: "my-town",
  });
  const id = () => name.value.trim();
  /** @param {ContentText[]} texts */
  const create = (texts) => request("POST", ["worlds"], { json: { id: id(), texts } });
  /** @param {string} view */
  const enter = (view) => {
    const address = to(view, "", {}, id());
    // A token for one world may have been sent to its address before it was there.
    if (location.hash === address) dispatchEvent(new HashChangeEvent("hashchange"));
    else location.assign(address);
  };
  const box = importBox(create, (declared) => {
    if (declared) toast(`Declared ${declared}.`);
    enter("map");
  });
  const kind = () => String(new FormData(form).get("kind"));
  const choices = KINDS.map(([value, title, about], index) =>
    h(
      "label",
      { class: "choice" },
      h("input", { type: "radio", name: "kind", value, checked: index === 0 }),
      h("span", { class: "grow" }, title, h("small", {}, about)),
    ),
  );
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    if (kind() === "files") return box.submit();
    return box.run(async () => {
      await create(kind() === "starter" ? (await servedJson("starter.json")).texts : []);
      enter(kind() === "starter" ? "map" : "situations");
    });
  };
  const { files, outcome } = box.elements;
  files.hidden = true;
  const form = h(
    "form",
    { class: "form", onsubmit, onchange: () => (files.hidden = kind() !== "files") },
    h("label", {}, "Name of the world", name),
    h("div", { class: "rows", role: "radiogroup", "aria-label": "Begin with" }, choices),
    files,
    h("button", { class: "button primary" }, "Make the world"),
    outcome,
  );
  return form;
}
