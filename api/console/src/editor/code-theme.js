// How the text box looks. The page's style sheets do not reach into it, but their colours do.

import { EditorView } from "../vendor/codemirror.js";

/** @param {string} tone @param {number} percent */
const tint = (tone, percent) => `color-mix(in srgb, var(--${tone}) ${percent}%, transparent)`;
const SANS = "12px Inter, system-ui, sans-serif";
const FLOATING = { border: "1px solid var(--line)", borderRadius: "7px", backgroundColor: "var(--surface)" };

export const theme = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "13px/21px var(--mono)", fontVariantLigatures: "none", scrollbarWidth: "thin" },
  ".cm-content": { padding: "12px 0 44px" },
  ".cm-cursor": { borderLeftColor: "var(--text)" },
  ".cm-gutters": { border: "none", backgroundColor: "var(--surface)", color: tint("muted", 70) },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "44px", paddingRight: "10px" },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": {
    background: tint("accent", 25),
  },

  ".comment": { color: "var(--muted)" },
  ".label": { color: "var(--schedule)" },
  ".text": { color: "var(--good)" },
  ".call": { color: "var(--brain)" },
  ".word": { color: "var(--scene)" },
  ".number": { color: "var(--held)" },

  ".has-error, .has-conflict": { "--tone": "var(--bad)" },
  ".has-warning, .has-difference": { "--tone": "var(--warn)" },
  "[class*=has-]": { background: tint("tone", 9), boxShadow: "inset 3px 0 var(--tone)" },
  ".mark-error, .mark-warning": {
    textDecoration: "underline wavy var(--tone) 1px",
    textDecorationSkipInk: "none",
    textUnderlineOffset: "3px",
  },
  ".mark-conflict": { borderBottom: "1.5px dotted var(--bad)" },
  "[data-remark]::after": { content: "attr(data-remark)", marginLeft: "20px", color: "var(--tone)", font: SANS },

  ".cm-tooltip": { ...FLOATING, boxShadow: "var(--shadow)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { padding: "3px", font: "12px/20px var(--mono)", maxHeight: "220px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { borderRadius: "4px", lineHeight: "20px" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: tint("accent", 16), color: "inherit" },
  ".cm-completionDetail": { color: "var(--muted)", fontStyle: "normal" },
  ".cm-completionMatchedText": { color: "var(--accent)", textDecoration: "none" },
  ".cm-tooltip.cm-completionInfo": { maxWidth: "280px", padding: "6px 9px", font: SANS },
  ".cm-panels": { borderColor: "var(--line)", backgroundColor: "var(--raised)", color: "inherit" },
  ".cm-textfield, .cm-button": { ...FLOATING, backgroundImage: "none", color: "inherit", font: SANS },
});
