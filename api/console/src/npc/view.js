// The list of people and things, and the page of the one that is open.

import { to, toItem } from "../base/address.js";
import { h, patch } from "../base/dom.js";
import { number } from "../base/format.js";
import { matches } from "../base/search.js";
import { blank, itemList, listItem, note, searchBox, segments, swatch } from "../parts/widgets.js";
import { nullIfMissing } from "../server/client.js";
import { page } from "./page.js";
import { followTips } from "./tree.js";

/** @import { MakeView } from "../parts/session.js" */
/** @import { Kind, MapEntity } from "callboard-api" */

const MOST_LISTED = 200;
/** The tab under which each kind is listed. @type {Record<Kind, Kind>} */
const TABS = { npc: "npc", player: "npc", place: "place", object: "object", fact: "object" };
const ORDER = new Intl.Collator("en", { numeric: true });
/** How long the list and the definitions are taken to stand, in milliseconds. They are large, and change little. */
const SHELF_LIFE = 3000;

/** @type {MakeView} */
export function npcView(session) {
  const { world } = session;
  let [id, tabbedFor, filter, stocked] = ["", "", "", -Infinity];
  /** @type {Kind} */
  let kind = "npc";
  /** @type {MapEntity[]} */
  let everyone = [];
  let content = {};

  const [list, kinds, sheet] = [itemList("Entities"), h("div", { class: "toolbar" }), h("div", { class: "page" })];
  /** @param {string} text */
  const narrow = (text) => {
    filter = text;
    showList();
  };
  const side = h(
    "div",
    { class: "side" },
    h("div", { class: "toolbar" }, searchBox("Filter", narrow, { asTyped: true })),
    kinds,
    list,
  );
  const element = h("div", { class: "view people" }, side, sheet);

  function showList() {
    /** @param {Kind} choice */
    const choose = (choice) => {
      kind = choice;
      showList();
    };
    patch(
      kinds,
      segments(
        "Kind",
        [
          ["npc", "People"],
          ["place", "Places"],
          ["object", "Things"],
        ],
        kind,
        choose,
      ),
    );
    const found = matches(
      everyone.filter((entity) => TABS[entity.kind] === kind),
      filter,
      (entity) => entity.id,
    );
    const items = found.slice(0, MOST_LISTED).map((entity) => {
      const claim = entity.source ?? (entity.kind === "player" ? "player" : "");
      const mark = claim !== "schedule" && h("small", {}, claim);
      return listItem(
        to("people", entity.id),
        entity.id === id,
        claim && swatch(claim),
        h("span", { class: "grow" }, entity.id),
        mark,
      );
    });
    const more = found.length - items.length;
    patch(
      list,
      items,
      more > 0 && note(`and ${number(more)} more: filter to find them`),
      !found.length && note("None."),
    );
  }

  async function showPage() {
    const wanted = id;
    const entity = wanted && (await world.get(["entities", wanted]).catch(nullIfMissing));
    if (!entity)
      return patch(
        sheet,
        wanted
          ? blank("person", "Not in this world", `Nothing is called “${wanted}”.`)
          : blank(
              "person",
              "Nobody here",
              "This world has no NPCs. Add some under ",
              h("a", { href: toItem("entities") }, "Content"),
              ".",
            ),
      );
    const [mind, { links }, { events }] = await Promise.all([
      world.get(["entities", wanted, "why"]),
      world.get(["links"], { entity: wanted }),
      world.get(["events"], { entity: wanted, last: 8 }),
    ]);
    if (wanted !== id) return;
    patch(sheet, page({ entity, mind, links, events }, content, session.clock.time));
    followTips(sheet);
  }

  return {
    element,
    open({ item }) {
      id = item;
      sheet.scrollTo(0, 0);
    },
    async refresh() {
      if (performance.now() - stocked > SHELF_LIFE) {
        [{ entities: everyone }, content] = await Promise.all([world.get(["map"]), world.get(["content"])]);
        everyone.sort((a, b) => ORDER.compare(a.id, b.id));
        stocked = performance.now();
      }
      id ||= everyone.find((entity) => entity.kind === "npc")?.id ?? "";
      if (id !== tabbedFor) [tabbedFor, kind] = [id, TABS[everyone.find((entity) => entity.id === id)?.kind ?? kind]];
      showList();
      await showPage();
    },
  };
}
