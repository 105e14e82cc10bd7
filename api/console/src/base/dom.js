// Building and updating the page. Strings only ever become text nodes or attribute values, never markup.

/** @typedef {Node | string | number | null | undefined | false | Children} Child */
/** @typedef {Child[]} Children */
/** @typedef {Record<string, any>} Props Attributes; `on...` takes a handler, and `style` an object. */

/** The handlers that `patch` carries over to an element that it keeps. */
const HANDLERS = /** @type {const} */ (["onclick", "onchange", "oninput", "onkeydown", "onsubmit"]);

/** @param {Children} children @returns {Node[]} */
function nodes(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return nodes(child);
    if (child === null || child === undefined || child === false || child === "") return [];
    return child instanceof Node ? child : document.createTextNode(String(child));
  });
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element @param {Props} props @param {Children} children
 */
function fill(element, props, children) {
  for (const [key, value] of Object.entries(props)) {
    if (value === null || value === undefined) continue;
    if (key.startsWith("on")) Object.assign(element, { [key]: value });
    else if (key === "style") for (const name in value) element.style.setProperty(name, value[name]);
    else if (key === "class") element.setAttribute(key, [value].flat().filter(Boolean).join(" "));
    else if (key.startsWith("aria-") || typeof value !== "boolean") element.setAttribute(key, String(value));
    else element.toggleAttribute(key, value);
  }
  for (const node of nodes(children)) element.append(node);
  return element;
}

/**
 * An HTML element.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Props} props @param {Children} children
 */
export function h(tag, props = {}, ...children) {
  return fill(document.createElement(tag), props, children);
}

/**
 * An SVG element.
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag @param {Props} props @param {Children} children
 */
export function svg(tag, props = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), props, children);
}

/**
 * Makes `parent` hold the like of `children`, keeping what is already right, so that focus, selection and scrolling
 * outlive a refresh. An element with a `data-key` is matched by it, and any other by its position.
 * @param {Element} parent @param {Children} children
 */
export function patch(parent, ...children) {
  const wanted = nodes(children);
  const keys = new Set(wanted.map(keyOf));
  const keyed = new Map();
  for (const child of [...parent.children]) {
    const key = keyOf(child);
    if (key !== null && keys.has(key)) keyed.set(key, child);
    else if (key !== null) child.remove();
  }
  /** @type {Node | null} */
  let next = parent.firstChild;
  for (const node of wanted) {
    const key = keyOf(node);
    const old = key === null ? (next && keyOf(next) === null ? next : null) : keyed.get(key);
    keyed.delete(key);
    const kept = old?.nodeName === node.nodeName ? update(old, node) : node;
    if (kept !== next) parent.insertBefore(kept, next);
    if (old && old !== kept) parent.removeChild(old);
    next = kept.nextSibling;
  }
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
}

/** @param {Node} node */
function keyOf(node) {
  return node instanceof Element ? node.getAttribute("data-key") : null;
}

/** @param {any} old @param {any} fresh @returns {Node} */
function update(old, fresh) {
  if (!(old instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return old;
  }
  // Whether a <details> is open is for the reader to say.
  for (const name of old.getAttributeNames())
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (name === "open" || old.getAttribute(name) === value) continue;
    // The Content-Security-Policy refuses the attribute, and allows the object.
    if (name === "style") /** @type {HTMLElement} */ (old).style.cssText = value;
    else old.setAttribute(name, value);
  }
  for (const handler of HANDLERS) Object.assign(old, { [handler]: fresh[handler] });
  patch(old, [...fresh.childNodes]);
  return old;
}
