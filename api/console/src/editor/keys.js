// Which keys a text has, and under which it ends. The text is half typed, so no YAML parser would take it.

const TOKENS = new RegExp(
  [
    /(?<blank>\n *(?:#[^\n]*)?(?=\n))/,
    /(?<lead>\n *(?:- +)*)/,
    /(?<comment>(?<=^|\s)#[^\n]*)/,
    /(?<key>(?:"[^"\n]*"|[\p{L}\p{N}_]+):(?=\s|$))/u,
    /"[^"\n]*"?|'[^'\n]*'?|[\p{L}\p{N}_]+|\S/u,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gu",
);

/**
 * Lists are left out of paths, as they may be left out of content.
 * @param {string} text
 * @returns {{paths: string[][], path: string[], mayBeKey: boolean, isComment: boolean}} The path of every key; and at
 *   the end of the text, the keys that are open, and what could be typed there.
 */
export function scan(text) {
  /** Keys and brackets, each with the depth of its line. @type {{indent: number, key?: string}[]} */
  const open = [];
  /** @type {string[][]} */
  const paths = [];
  const path = () => open.flatMap(({ key }) => key ?? []);
  const bracket = () => open.findLastIndex(({ key }) => key === undefined);
  // `depth` counts the brackets that are open within an expression.
  let [indent, depth, isValueStart, mayBeKey, isComment] = [0, 0, true, true, false];
  for (const { 0: token, groups = {} } of `\n${text}`.matchAll(TOKENS)) {
    isComment = groups.comment !== undefined;
    if (isComment || groups.blank !== undefined) continue;
    const [wasValueStart, couldBeKey] = [isValueStart, mayBeKey];
    isValueStart = mayBeKey = false;
    if (groups.lead !== undefined) {
      [indent, depth, isValueStart, mayBeKey] = [token.length - 1, 0, true, true];
      while (open.length && open[open.length - 1].indent >= indent) open.pop();
    } else if (groups.key !== undefined && couldBeKey) {
      open.push({ indent: open[bracket()]?.indent ?? indent, key: token.slice(0, -1).replaceAll('"', "") });
      paths.push(path());
      isValueStart = true;
    } else if (wasValueStart && (token === "{" || token === "[")) {
      open.push({ indent });
      isValueStart = mayBeKey = true;
    } else if (token === "(" || token === "[") depth++;
    else if (depth > 0) depth -= Number(token === ")" || token === "]");
    else if (bracket() >= 0 && token === ",") {
      open.length = bracket() + 1;
      isValueStart = mayBeKey = true;
    } else if (bracket() >= 0 && (token === "}" || token === "]")) open.length = bracket();
  }
  return { paths, path: path(), mayBeKey, isComment };
}
