// The box that finds somebody on the map, and offers the others whose names fit.

import { h, patch } from "../base/dom.js";
import { number } from "../base/format.js";
import { matches } from "../base/search.js";
import { toast } from "../parts/toast.js";
import { button, searchBox } from "../parts/widgets.js";

const MOST_OFFERED = 8;

/** @param {() => string[]} ids @param {(id: string) => void} go */
export function finder(ids, go) {
  const others = h("div", { class: "others", role: "group", "aria-label": "Other matches" });
  const box = searchBox("Find on the map", (text) => {
    const [best, ...rest] = text ? matches(ids(), text, (id) => id) : [];
    patch(
      others,
      rest.slice(0, MOST_OFFERED).map((id) => button(id, () => go(id), { class: "chip" })),
      rest.length > MOST_OFFERED && h("small", {}, `and ${number(rest.length - MOST_OFFERED)} more`),
    );
    if (best !== undefined) go(best);
    else if (text) toast(`Nothing on the map is called “${text}”.`, "bad");
  });
  return h("div", { class: "finder" }, box, others);
}
