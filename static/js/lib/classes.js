// Names a model's classes, and shows their probabilities as bars. The classes are the digits and two
// ways to refuse, or a user's own.
import { $, el, setStyle, setText } from "./dom.js";
import { count, percent, roundTogether, sum } from "./format.js";
import { say } from "./say.js";

const REFUSALS = { 10: "?", 11: "…" };
const MAX_SYMBOL_LETTERS = 2;
const MAX_COLUMNS = 12;
const MAX_ROWS = 6;

/** Return whether a class is "not a digit" or "several digits". */
export const isRefusal = ({ reads_digits: readsDigits }, index) => readsDigits && index in REFUSALS;

/** Return a symbol for each class that fits under a bar, or null if some name is too long. */
export function classSymbols(reply) {
  const symbols = reply.classes.map((name, at) => (isRefusal(reply, at) ? REFUSALS[at] : name));
  return symbols.every((symbol) => [...symbol].length <= MAX_SYMBOL_LETTERS) ? symbols : null;
}

/** Return a class's name for use in a sentence: in quotation marks, unless it is a digit. */
export function quoteClass({ classes }, index) {
  return /^\d$/.test(classes[index]) ? classes[index] : say("“{name}”", { name: classes[index] });
}

/** Return the indices of the `count` highest scores, in the classes' own order. */
export function topIndices(scores, count) {
  const best = [...scores.keys()].sort((a, b) => scores[b] - scores[a]).slice(0, count);
  return best.sort((a, b) => a - b);
}

/** Fill a list with a bar for each class. If `reply.shares` is null, the bars are empty. */
export function showBars(list, reply) {
  const symbols = reply.classes.length <= MAX_COLUMNS && classSymbols(reply);
  const shares = reply.shares ?? reply.classes.map(() => 0);
  const bars = topIndices(shares, symbols ? MAX_COLUMNS : MAX_ROWS).map((index) => ({
    label: symbols ? symbols[index] : reply.classes[index],
    name: reply.classes[index],
    share: shares[index],
    isTop: Boolean(reply.shares) && index === reply.answer,
    isOther: isRefusal(reply, index),
  }));
  const others = shares.length - bars.length;
  if (others) {
    const share = Math.max(sum(shares) - sum(bars.map((bar) => bar.share)), 0);
    const name = say("{count} more", { count: count(others) });
    bars.sort((a, b) => b.share - a.share).push({ label: name, name, share, isOther: true });
  }

  list.classList.toggle("listed", !symbols);
  if (list.children.length !== bars.length) list.replaceChildren(...bars.map(emptyBar));
  const rounded = roundTogether(
    bars.map((bar) => bar.share),
    2,
    bars.findIndex((bar) => bar.isTop),
  );
  bars.forEach((bar, index) => {
    const item = list.children[index];
    item.title = bar.name;
    item.classList.toggle("top", Boolean(bar.isTop));
    item.classList.toggle("other", Boolean(bar.isOther));
    item.classList.toggle("zero", rounded[index] === 0);
    setStyle(item, { "--share": bar.share });
    setText($(".label", item), bar.label);
    setText($(".percent", item), reply.shares ? percent(rounded[index], 0) : "");
  });
}

const emptyBar = () =>
  el(
    "li",
    {},
    el("span", { class: "label" }),
    el("span", { class: "percent" }),
    el("span", { class: "track" }, el("span", { class: "fill" })),
  );
