// A place to drop content files and spreadsheets, which shows their mistakes.

import { h, patch } from "../base/dom.js";
import { icon } from "../base/icons.js";
import { diagnosticList } from "../parts/diagnostics.js";
import { button, iconButton, prose } from "../parts/widgets.js";
import { Refusal } from "../server/client.js";
import { sendDeclared, undeclared } from "./declare.js";
import { droppedFiles, readFiles } from "./files.js";

/** @import { ContentText } from "./files.js" */

/**
 * @param {(texts: ContentText[]) => Promise<unknown>} send It must change nothing if it is refused.
 * @param {(declared: string) => void} done Is told what was declared for them.
 */
export function importBox(send, done) {
  /** @type {ContentText[]} */
  let texts = [];
  let isBusy = false;
  const [list, outcome] = [h("ul", { class: "rows" }), h("div", { class: "outcome" })];
  const input = h("input", { type: "file", multiple: true, "aria-label": "Content files" });
  const words = h("span", {}, "Drop YAML files, spreadsheets or a folder here, or ", h("b", {}, "choose files"));
  const zone = h("label", { class: "drop" }, icon("upload"), words, input);

  /** @param {() => Promise<unknown>} action */
  async function run(action) {
    if (isBusy) return;
    isBusy = true;
    patch(outcome);
    try {
      await action();
    } catch (error) {
      const diagnostics = error instanceof Refusal ? error.diagnostics : [];
      const names = Object.values(undeclared(diagnostics)).flat();
      const declare = () => run(async () => finish(await sendDeclared(texts, diagnostics, send)));
      const offer = h("span", { class: "grow" }, prose(`Not declared yet: \`${names.join("`, `")}\`.`));
      patch(
        outcome,
        names.length > 0 &&
          h("div", { class: "card row" }, offer, button("Declare them and go on", declare, { class: "primary" })),
        diagnosticList(diagnostics) ||
          h("p", { class: "error", role: "alert" }, prose(/** @type {Error} */ (error).message)),
      );
    }
    isBusy = false;
  }

  /** @param {string} declared */
  function finish(declared) {
    show([]);
    done(declared);
  }

  /** @param {ContentText[]} all */
  function show(all) {
    texts = all;
    const rows = texts.map((text) => {
      /** @param {{target: HTMLInputElement}} event */
      const oninput = ({ target }) => (text.link_type = target.value.trim() || undefined);
      const type =
        "link_type" in text && text.link_type !== undefined && h("input", { value: text.link_type, oninput });
      const drop = iconButton("cross", `Leave out ${text.file}`, () => show(texts.filter((other) => other !== text)));
      return h(
        "li",
        { class: "row" },
        h("code", {}, text.file),
        h("span", { class: "grow" }),
        type && h("label", { class: "row" }, "Link type", type),
        drop,
      );
    });
    list.replaceChildren(...rows);
    patch(outcome);
  }

  /** A file takes the place of its namesake, so one that has been mended can be dropped again. @param {Promise<[string, File][]>} files */
  const add = (files) =>
    run(async () => {
      const all = new Map([...texts, ...(await readFiles(await files))].map((text) => [text.file, text]));
      show([...all.values()].sort((a, b) => (a.file < b.file ? -1 : 1)));
    });

  input.onchange = async () => {
    await add(Promise.resolve([...(input.files ?? [])].map((file) => [file.name, file])));
    input.value = "";
  };
  zone.ondragover = (event) => event.preventDefault();
  zone.ondrop = (event) => {
    event.preventDefault();
    if (event.dataTransfer) add(droppedFiles(event.dataTransfer));
  };

  return {
    elements: { files: h("div", { class: "rows" }, zone, list), outcome },
    /** Runs some other request, and shows its refusal here. */
    run,
    submit: () =>
      run(async () => {
        if (!texts.length) throw new Error("Drop or choose some files first.");
        await send(texts);
        finish("");
      }),
  };
}
