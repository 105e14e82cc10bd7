// Writes a stored spec as YAML that any YAML reader takes to mean the same.

const WIDTH = 64;
/** Words and numbers that a reader might take for something other than text. */
const NOT_TEXT =
  /^(?:~|null|true|false|yes|no|on|off|y|n|<<|=|\.nan|[-+]?\.inf|[-+]?\.?\d[\d_.:eE+-]*|[-+]?0[xob]\w+)$/i;
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]/gu;

/** @param {unknown} value @param {boolean} isInline Whether it stands inside brackets or braces, or is a key. */
function scalar(value, isInline) {
  if (typeof value !== "string") return JSON.stringify(value);
  const isPlain =
    /^[^\s\-?:,[\]{}#&*!|>'"%@`]/.test(value) &&
    !/:\s|\s#|[\s:]$/.test(value) &&
    !NOT_TEXT.test(value) &&
    !value.startsWith("...");
  if (value.search(UNPRINTABLE) >= 0) {
    return JSON.stringify(value).replace(
      UNPRINTABLE,
      (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
  }
  if (isPlain && (!isInline || /^[\p{L}\p{N}_. -]+$/u.test(value))) return value;
  return value.includes('"') || value.includes("\\") ? `'${value.replaceAll("'", "''")}'` : `"${value}"`;
}

/** A short collection of words and numbers goes on one line; expressions get a line each. @param {unknown} value @returns {string | undefined} */
function inline(value, depth = 0) {
  if (typeof value !== "object" || value === null)
    return typeof value === "string" && /[\s(]/.test(value) ? undefined : scalar(value, true);
  const isList = Array.isArray(value);
  const entries = Object.entries(value).map(([key, item]) => [key, inline(item, depth + 1)]);
  if (entries.some(([, item]) => item === undefined) || (depth > 0 && !isList && entries.length > 0)) return undefined;
  const text = entries.map(([key, item]) => (isList ? item : `${scalar(key, true)}: ${item}`)).join(", ");
  if (text.length > WIDTH) return undefined;
  return isList ? `[${text}]` : `{${text}}`;
}

/** @param {unknown} value */
function oneLine(value) {
  return typeof value === "object" && value !== null ? inline(value) : scalar(value, false);
}

/** @param {any} collection @returns {string[]} */
function block(collection) {
  if (Array.isArray(collection)) {
    return collection.flatMap((item) => {
      const line = oneLine(item);
      return line === undefined ? block(item).map((inner, index) => (index ? "  " : "- ") + inner) : `- ${line}`;
    });
  }
  return Object.entries(collection).flatMap(([key, item]) => {
    const [name, line] = [scalar(key, true), oneLine(item)];
    return line === undefined ? [`${name}:`, ...block(item).map((inner) => `  ${inner}`)] : `${name}: ${line}`;
  });
}

/** @param {Record<string, unknown>} spec */
export function toYaml(spec) {
  return `${block(spec).join("\n") || "{}"}\n`;
}

/** What was posted as JSON is easier to edit as YAML. @param {string} text */
export function asYaml(text) {
  try {
    const value = JSON.parse(text);
    return typeof value === "object" && value !== null ? toYaml(value) : text;
  } catch {
    return text;
  }
}

/** A document that has one definition. @param {string} section @param {string} name @param {string} text */
export function asDocument(section, name, text) {
  return `${section}:\n  ${scalar(name, true)}:\n${text.trimEnd().replace(/^(?=.)/gm, "    ")}\n`;
}
