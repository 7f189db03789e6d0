// Colours Python source. It only needs to be right for the kind of code that the exercises ask for.
import { el } from "../lib/dom.js";

const KEYWORDS = `and as assert break class continue def del elif else except False finally for from
  global if import in is lambda None nonlocal not or pass raise return True try while with yield`;
const PATTERNS = {
  comment: /#.*/,
  string: /"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?/,
  keyword: new RegExp(`\\b(?:${KEYWORDS.split(/\s+/).join("|")})\\b`),
  number: /\b\d[\d_]*\.?\d*(?:e[-+]?\d+)?/,
  call: /\b\w+(?=\()/,
  plain: /\w+|\s+|[^]/,
};
const TOKEN = new RegExp(
  Object.entries(PATTERNS)
    .map(([kind, { source }]) => `(?<${kind}>${source})`)
    .join("|"),
  "g",
);

/** Return an element for each line of `source`, with its tokens in coloured spans. */
export function highlightLines(source) {
  const lines = [el("div")];
  for (const { 0: token, groups } of source.matchAll(TOKEN)) {
    const kind = Object.keys(PATTERNS).find((name) => groups[name] !== undefined);
    token.split("\n").forEach((text, index) => {
      if (index > 0) lines.push(el("div"));
      if (text) {
        lines.at(-1).append(kind === "plain" ? text : el("span", { class: `py-${kind}` }, text));
      }
    });
  }
  return lines;
}
