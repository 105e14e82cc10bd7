// What may be typed at the caret: keys from the schema, and names from the text and from the world.

import { scan } from "./keys.js";

/** @import { Completion, CompletionSource } from "@codemirror/autocomplete" */
/** @import { Outline } from "callboard-api" */
/** @import { Schema } from "./schema.js" */

/**
 * @typedef {object} Knowledge
 * @property {Schema} schema
 * @property {Outline} outline
 * @property {Record<string, any>} content The world's definitions.
 */

/** Keys whose own keys or values are roles. */
const BY_ROLE = ["play", "cleanup", "pin", "bind", "per", "each", "for_each", "one_per", "among"];
/** Keys that declare names for expressions. */
const DECLARING = ["roles", "variables", "params"];
const CLOCK = ["time", "hour", "day", "weekday"];
/** Under these keys a name is one of the items of a section that is called otherwise. */
const SECTION_OF = { type: "types", subtree: "trees", extends: "situations", request: "situations", place: "entities" };

/** @param {Iterable<string>} names @param {string} detail @returns {Completion[]} */
const named = (names, detail, boost = 0) => [...new Set(names)].map((label) => ({ label, detail, boost }));

/** @param {string} label @param {string[]} params Each a name, or `name: type`. @returns {Completion} */
function call(label, params, boost = 0) {
  const detail = `(${params.map((param) => param.split(":")[0]).join(", ")})`;
  return { label, detail, boost, apply: params.length ? `${label}(` : `${label}()` };
}

/** @param {Record<string, any> | undefined} section Definitions that take `params`. */
function callable(section, boost = 0) {
  /** @param {any} params */
  const names = (params) =>
    typeof params === "object" && !Array.isArray(params) ? Object.keys(params) : [params].flat();
  return Object.entries(section ?? {}).map(([name, spec]) => call(name, names(spec?.params ?? []), boost));
}

/** For a text in quotes that is an argument: the names that its parameter takes. @param {string} before @param {Outline} outline */
function inQuotes(before, outline) {
  // Calls that are closed are of no account.
  let line = before;
  while (/\([^()]*\)/.test(line)) line = line.replace(/\([^()]*\)/, "");
  const [, name, given = ""] = /(\w+)\(([^(]*)$/.exec(line) ?? [];
  const forms = outline.functions.filter((form) => form.name === name);
  const param = forms.map((form) => form.params[given.split(",").length - 1]).find(Boolean) ?? "";
  if (param.endsWith(": link")) return named(outline.sections.link_types, "link type");
  if (param.endsWith(": label")) return named(outline.sections.situations, "situation");
  if (param.startsWith("tag:")) return named(outline.tags, "tag");
  if (param.startsWith("event:")) return named(outline.events, "event");
  return param.startsWith("id:") ? named(outline.sections.entities, "entity") : [];
}

/** Names that a key takes, where it takes no expression. @param {string[]} path @param {Knowledge} knowledge */
function namesFor(path, { outline: { sections, tags, events } }) {
  const key = path.at(-1) ?? "";
  if (key === "tags" || key === "granted_by") return named(tags, "tag");
  if (key === "event") return named(events, "event");
  if (path[0] === "links") return named(key === "type" ? sections.link_types : sections.entities, "");
  const section = [SECTION_OF[/** @type {keyof SECTION_OF} */ (key)], key, `${key}s`].find((name) => name in sections);
  return section && path.length > 1 && !DECLARING.includes(key) ? named(sections[section], "") : null;
}

/**
 * @param {string} text @param {number} at Where the word that is being typed begins.
 * @param {string[]} root Where the text stands in a document. @param {Knowledge} knowledge
 * @returns {Completion[]}
 */
export function completions(text, at, root, knowledge) {
  const { schema, outline, content } = knowledge;
  const [before, here] = [text.slice(text.lastIndexOf("\n", at - 1) + 1, at), scan(text.slice(0, at))];
  if (here.isComment) return [];
  const path = [...root, ...here.path];
  const key = path.at(-1) ?? "";
  const own = scan(text)
    .paths.map((other) => [...root, ...other])
    .filter((other) => other.length > 3 && other[0] === path[0] && other[1] === path[1]);
  /** @param {string} parent */
  const declared = (parent) => own.filter((other) => other.at(-2) === parent).map((other) => other[other.length - 1]);
  /** @param {string} label @param {string} [info] @returns {Completion} */
  const asKey = (label, info) => ({ label, info, apply: `${label}: ` });

  if (/[(,] *["']$/.test(before) && before.includes("(")) return inQuotes(before, outline);
  if (/[\p{L}_)\]]\d*\.$/u.test(before)) {
    const fields = outline.functions.filter(({ name }) => name.startsWith(".")).map(({ name }) => name.slice(1));
    return [...named(outline.sections.attributes, "attribute", 1), ...named(fields, "built in")];
  }
  if (BY_ROLE.includes(key) && path[0] === "situations") {
    const isMap = ["play", "cleanup", "pin", "bind"].includes(key);
    return isMap ? declared("roles").map((role) => asKey(role)) : named(declared("roles"), "role");
  }
  if (here.mayBeKey && key === "attrs") return outline.sections.attributes.map((name) => asKey(name));
  const keys = here.mayBeKey ? [...schema.keys(path)].map(([name, about]) => asKey(name, about || undefined)) : [];
  // The keys of `roles` and the like are the designer's to make up.
  if (keys.length || (here.mayBeKey && DECLARING.includes(key))) return keys;
  const words = named(schema.words(path), "");
  if (path[0] === "situations" && (key === "to" || key === "next")) {
    const phases = [...text.matchAll(/\bname: *([\p{L}\p{N}_]+)/gu)].map((found) => found[1]);
    return [...named(phases, "phase"), ...named([...declared("outcomes"), "completed", "aborted"], "outcome")];
  }
  const names = namesFor(path, knowledge);
  if (names || (words.length && !/^\d/.test(words[0].label))) return [...words, ...(words.length ? [] : (names ?? []))];
  if ((key === "do" || key === "action") && !before.includes("("))
    return [call("go_to", ["target"]), ...callable(content.actions)];
  if (key === "name" || key === "id") return [];
  const functions = new Map(outline.functions.toReversed().map((form) => [form.name, form]));
  return [
    ...DECLARING.flatMap((parent) => named(declared(parent), parent.slice(0, -1), 2)),
    ...named(["self"], "this NPC"),
    ...named(outline.sections.variables, "variable", 1),
    ...callable(content.conditions, 1),
    ...named(CLOCK, "clock"),
    ...[...functions.values()]
      .filter(({ name }) => !name.startsWith("."))
      .map(({ name, params }) => call(name, params)),
  ];
}

/** @param {string} section @param {string} name @param {() => Knowledge} know @returns {CompletionSource} */
export function completer(section, name, know) {
  return (context) => {
    const word = context.matchBefore(/[\p{L}\p{N}_]*/u);
    const from = word?.from ?? context.pos;
    const follows = /[."']/.test(context.state.sliceDoc(Math.max(from - 1, 0), from));
    if (/^\d/.test(word?.text ?? "") || !(context.explicit || word?.text || follows)) return null;
    const [text, knowledge] = [context.state.doc.toString(), know()];
    const root = knowledge.schema.isDocument(text, section, name) ? [] : knowledge.schema.pathOf(section, name);
    const before = text.slice(text.lastIndexOf("\n", from - 1) + 1, from);
    // Nothing is offered in the middle of a line that somebody says, or after its closing quote.
    const isInText = before.split('"').length % 2 === 0 && !/(:|-|\[) *"[^"]*$/.test(before);
    if (isInText ? !before.endsWith('"') : before.endsWith('"') && !word?.text) return null;
    return { from, options: completions(text, from, root, knowledge), validFor: /^[\p{L}\p{N}_]*$/u };
  };
}
