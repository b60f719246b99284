// The page's style sheet does not reach into the editor's shadow tree, but its variables do.
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const mix = (colour: string, percent: number) =>
  `color-mix(in srgb, var(--${colour}) ${percent}%, transparent)`;

const layout = EditorView.theme({
  "&": { height: "100%", fontSize: "12px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6" },
  "& .cm-content": { padding: "10px 0", caretColor: "var(--ink)" },
  // A line that wraps goes on well to the right, so that it cannot pass for a new statement.
  ".cm-line": { paddingLeft: "calc(12ch + 4px)", textIndent: "-12ch" },
  "& .cm-gutters": { border: "none", backgroundColor: "var(--surface)", color: "var(--muted)" },
  ".cm-gutter-lint": { width: "18px" },
  ".cm-lineNumbers .cm-gutterElement": { padding: "0 0 0 12px" },
  "& .cm-activeLine": { backgroundColor: "transparent" },
  "&.cm-focused .cm-activeLine": { backgroundColor: mix("faint", 12) },
  "&.cm-focused .cm-matchingBracket": { backgroundColor: mix("green", 25) },
  ".cm-lintRange-error": {
    backgroundColor: mix("vermilion", 14),
    backgroundImage: "none",
    textDecoration: "underline wavy var(--vermilion)",
    textUnderlineOffset: "3px",
  },
  "& .cm-tooltip": {
    border: "1px solid var(--line)",
    borderRadius: "var(--radius)",
    backgroundColor: "var(--surface)",
    boxShadow: "var(--shadow)",
    maxWidth: "480px",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)", maxHeight: "17em" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "3px 10px" },
  "& .cm-tooltip-autocomplete ul li[aria-selected]": {
    backgroundColor: "var(--tint)",
    color: "var(--ink)",
  },
  ".cm-completionMatchedText": { color: "var(--accent)", textDecoration: "none" },
  ".cm-completionDetail": { marginLeft: "0", color: "var(--muted)", fontStyle: "normal" },
  ".cm-tooltip.cm-completionInfo": { width: "240px", padding: "6px 10px", whiteSpace: "normal" },
});

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.self], color: "var(--accent)" },
  { tag: tags.string, color: "var(--green-text)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--orange-text)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
  {
    tag: [tags.definition(tags.className), tags.function(tags.definition(tags.variableName))],
    fontWeight: "700",
  },
]);

export const codeStyle = [layout, syntaxHighlighting(colours)];
