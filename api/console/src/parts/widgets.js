// Small pieces that several views use.

import { to, toItem } from "../base/address.js";
import { h } from "../base/dom.js";
import { percent } from "../base/format.js";
import { icon } from "../base/icons.js";

/** @import { Child, Children, Props } from "../base/dom.js" */
/** @import { IconName } from "../base/icons.js" */

/** @param {string} title @param {Child} aside @param {Children} children */
export function section(title, aside, ...children) {
  const head = h("header", {}, h("h2", {}, title), aside && h("span", { class: "muted" }, aside));
  return h("section", { class: "section", "aria-label": title, "data-key": title }, head, children);
}

/** @param {Child} label @param {() => unknown} onclick @param {Props} props */
export function button(label, onclick, props = {}) {
  return h("button", { type: "button", ...props, class: ["button", props.class], onclick }, label);
}

/** @param {IconName} name @param {string} label @param {() => unknown} onclick @param {Props} props */
export function iconButton(name, label, onclick, props = {}) {
  return button(icon(name), onclick, { title: label, ...props, class: "square", "aria-label": label });
}

/**
 * One of a few choices.
 * @template T
 * @param {string} label @param {[T, string][]} choices @param {T} chosen @param {(choice: T) => void} choose
 */
export function segments(label, choices, chosen, choose) {
  const buttons = choices.map(([choice, text]) =>
    button(text, () => choose(choice), { "aria-pressed": choice === chosen }),
  );
  return h("div", { class: "segments", role: "group", "aria-label": label }, buttons);
}

/** @param {Child} text @param {string} tone A colour's name in `theme.css`. */
export function badge(text, tone = "muted") {
  return h("span", { class: "badge", style: { "--tone": `var(--${tone})` } }, text);
}

/** @param {string} tone */
export function swatch(tone) {
  return h("span", { class: "swatch", style: { "--tone": `var(--${tone})` } });
}

/** @param {number} share From 0 to 1. */
export function bar(share, tone = "accent") {
  const style = { "--share": percent(Math.min(Math.max(share, 0), 1)), "--tone": `var(--${tone})` };
  return h("span", { class: "bar", style });
}

/** @param {Children} children */
export function note(...children) {
  return h("p", { class: "muted" }, children);
}

/** What fills a view that has nothing to show. @param {IconName} name @param {string} title @param {Children} children */
export function blank(name, title, ...children) {
  return h("div", { class: "blank", "data-key": "blank" }, icon(name), h("h2", {}, title), note(children));
}

/** A message of the server's, with what it has in backticks set as code. @param {string} text */
export function prose(text) {
  return text.split(/`([^`]*)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/** @param {string} id */
export function entityLink(id) {
  return h("a", { class: "chip", href: to("people", id), title: id }, id);
}

/** @param {string} name */
export function situationLink(name) {
  return h("a", { href: toItem("situations", name) }, name);
}

/** Names beside their values. @param {[Child, Child][]} rows */
export function facts(rows) {
  const pairs = rows.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]);
  return h("dl", { class: "facts" }, pairs);
}

/** Who plays each role. @param {Record<string, string[]>} roles */
export function castList(roles) {
  const MOST = 24;
  /** @param {string[]} ids */
  const members = (ids) => [ids.slice(0, MOST).map(entityLink), ids.length > MOST && `and ${ids.length - MOST} more`];
  const nobody = () => h("span", { class: "muted" }, "nobody");
  return facts(Object.entries(roles).map(([role, ids]) => [role, ids.length ? members(ids) : nobody()]));
}

/** One row of a list down the side of a view. @param {string} href @param {boolean} isCurrent @param {Children} children */
export function listItem(href, isCurrent, ...children) {
  return h(
    "a",
    { class: "item", href, tabindex: -1, "data-key": href, "aria-current": isCurrent ? "page" : null },
    children,
  );
}

/**
 * Makes a container one stop for Tab, with the arrow keys moving among its items.
 * @template {HTMLElement} E
 * @param {E} container @param {string} selector
 */
export function walkWithArrows(container, selector) {
  container.tabIndex = 0;
  container.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const items = /** @type {HTMLElement[]} */ ([...container.querySelectorAll(selector)]);
    const current = items.findIndex((item) => item === document.activeElement);
    (current < 0 ? (items.find((item) => item.ariaCurrent) ?? items[0]) : items[current + step])?.focus();
  };
  return container;
}

/** A column of `listItem`s. @param {string} label */
export function itemList(label) {
  return walkWithArrows(h("nav", { class: "items", "aria-label": label }), ".item");
}

/**
 * The box that `/` goes to.
 * @param {string} label @param {(text: string) => void} submit @param {{asTyped?: boolean}} options
 */
export function searchBox(label, submit, { asTyped = false } = {}) {
  const send = () => submit(input.value.trim());
  const oninput = () => (asTyped || input.value === "") && send();
  const input = h("input", { type: "search", placeholder: label, "aria-label": label, spellcheck: "false", oninput });
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    send();
  };
  return h("form", { class: "search", role: "search", onsubmit }, icon("search"), input);
}
