// Where the reader is, as the address bar holds it: #/WORLD/VIEW/ITEM?OPTION=VALUE

/** @typedef {{world: string, view: string, item: string, options: URLSearchParams}} Address */

/** @param {string} part */
function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** @returns {Address} */
export function here() {
  const [path, query] = location.hash.slice(2).split("?");
  const [world = "", view = "", item = ""] = path.split("/").map(decode);
  return { world, view, item, options: new URLSearchParams(query) };
}

/** The address of a view. @param {string} view @param {Record<string, string>} options */
export function to(view, item = "", options = {}, world = here().world) {
  const path = [world, view, item].filter(Boolean).map(encodeURIComponent).join("/");
  const query = String(new URLSearchParams(options));
  return `#/${path}${query && "?"}${query}`;
}

/** The address of an item of content in the editor, or without a name of its section. @param {string} section */
export function toItem(section, name = "", world = here().world) {
  return section === "situations" ? to(section, name, {}, world) : to("content", name, { in: section }, world);
}

/** The address of a scene on the timeline, which keeps its filter and its span. @param {string} scene */
export function toTimeline(scene) {
  const { view, options } = here();
  return to("timeline", scene, view === "timeline" ? Object.fromEntries(options) : {});
}
