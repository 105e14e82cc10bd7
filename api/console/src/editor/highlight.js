// Colours for YAML and for the expressions in it, which a grammar of YAML would take for plain text.

import { Decoration, MatchDecorator, ViewPlugin } from "../vendor/codemirror.js";

const TOKENS = new RegExp(
  [
    /(?<comment>(?<=^|\s)#.*)/,
    /(?<text>"(?:[^"\\]|\\.)*"|(?<![\p{L}\p{N}])'[^']*')/u,
    /(?<label>[\p{L}_][\p{L}\p{N}_]*(?=:(?:\s|$)))/u,
    /(?<call>[\p{L}_][\p{L}\p{N}_]*(?=\())/u,
    /(?<word>\b(?:and|or|not|in|if|else|for)\b)/,
    /(?<number>\b(?:\d+(?:\.\d+)?[smhd]?|[Tt]rue|[Ff]alse)\b)/,
    /[\p{L}\p{N}_]+/u,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gu",
);

const decorator = new MatchDecorator({
  regexp: TOKENS,
  decoration({ groups = {} }) {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
    return kind ? Decoration.mark({ class: kind }) : null;
  },
});

export const highlighting = ViewPlugin.define(
  (view) => ({
    colours: decorator.createDeco(view),
    update(update) {
      this.colours = decorator.updateDeco(update, this.colours);
    },
  }),
  { decorations: (plugin) => plugin.colours },
);
