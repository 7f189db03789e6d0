// Shows probabilities as bars: upright for digits and letters, and as a list for longer names.
import { isRefusal, topIndices, classSymbols } from "./classes.js";
import { $, el, setStyle, setText } from "./dom.js";
import { count, percent, roundTogether, sum } from "./format.js";
import { say } from "./say.js";

const MAX_COLUMNS = 12;
const MAX_ROWS = 6;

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
