// The confusion matrix: as a table of buttons, and as a figure for a file.
import { quoted, symbolsOf } from "../lib/classes.js";
import { $, el, fillTable, row, setStyle, setText } from "../lib/dom.js";
import { count, percent, sum } from "../lib/format.js";
import { within } from "../lib/moving.js";
import { plural, say } from "../lib/say.js";
import { shortName } from "./parts.js";

const MAX_LETTERS = 16; // of a class's name, in a file's picture

/** The counts, with what both forms need. Long names head the rows, and numbers the columns. */
export function matrixOf(facts, confusion) {
  const counts = facts.reads_digits ? confusion.slice(0, 10) : confusion;
  const most = Math.max(1, ...counts.flatMap((line, label) => line.toSpliced(label, 1)));
  const areShort = symbolsOf(facts);
  const columns = confusion.map((_, at) => (areShort ? shortName(facts, at) : String(at + 1)));
  const rows = counts.map((_, at) => (areShort ? columns[at] : `${at + 1}. ${facts.classes[at]}`));
  const heat = (label, answer) => (label === answer ? 0 : counts[label][answer] / most);
  return { facts, counts, columns, rows, heat, areShort };
}

const heatColour = (heat) => `hsl(33 100% ${90 - 34 * heat}%)`;

export function showMatrix({ facts, counts, columns, rows, heat, areShort }, chosen, open) {
  const button = (number, label, answer) => {
    const words = plural(
      "{n} time, {label} was read as {answer}",
      "{n} times, {label} was read as {answer}",
      number,
      { label: quoted(facts, label), answer: quoted(facts, answer) },
    );
    const tell = ({ target }) => showTip(target, words, number / sum(counts[label]));
    const attributes = {
      "aria-label": words,
      "aria-pressed": chosen.label === label && chosen.answer === answer,
      "data-key": `${label} as ${answer}`,
      ...(heat(label, answer) && {
        class: "hot",
        style: { background: heatColour(heat(label, answer)) },
      }),
      onclick: () => open({ label, answer }),
      ...{ onpointerenter: tell, onfocus: tell, onpointerleave: hideTip, onblur: hideTip },
    };
    return el("button", number ? attributes : { disabled: "", "aria-label": words }, number || "");
  };
  const table = $("#confusion");
  const lines = counts.map((line, label) =>
    row([rows[label], ...line.map((number, answer) => button(number, label, answer))]),
  );
  hideTip();
  fillTable(table, ["", ...columns], lines);
  table.classList.toggle("named", !areShort);
  table.classList.toggle("large", columns.length > 11);
  setStyle(table, { "--columns": columns.length });
}

const hideTip = () => ($("#matrix-tip").hidden = true);

function showTip(cell, words, share) {
  const tip = $("#matrix-tip");
  setText(tip, say("{words}: {share} of that row", { words, share: percent(share) }));
  tip.hidden = false;
  const [outer, { x, y, width }] = [$("#matrix"), cell].map((node) => node.getBoundingClientRect());
  const left = x + width / 2 - outer.x - tip.offsetWidth / 2;
  setStyle(tip, {
    left: `${within(left, 0, outer.width - tip.offsetWidth)}px`,
    top: `${y - outer.y - tip.offsetHeight - 4}px`,
  });
}

/** What `saveMenu` takes, but for the title and the note. */
export function matrixFigure({ facts, counts, columns, rows, heat, areShort }) {
  const [side, left, top] = [columns.length > 11 ? 32 : 42, areShort ? 28 : 130, 44];
  const text = (x, y, words, style) =>
    el("svg:text", { x, y: y + 4, style: { "text-anchor": "middle", ...style } }, words);
  const [across, down] = [(at) => left + (at + 0.5) * side, (at) => top + (at + 0.5) * side];
  const cell = (number, label, answer) => {
    const fill = heat(label, answer) ? heatColour(heat(label, answer)) : "var(--sunk)";
    const square = { x: left + answer * side, y: top + label * side, rx: 5 };
    const style = { fill: number ? fill : "none", stroke: "var(--line)" };
    return [
      el("svg:rect", { ...square, width: side - 3, height: side - 3, style }),
      text(across(answer) - 1.5, down(label) - 1.5, number ? count(number) : ""),
    ];
  };
  const bold = { "font-weight": 700 };
  const cut = (name) => (name.length > MAX_LETTERS ? `${name.slice(0, MAX_LETTERS)}…` : name);
  const picture = el(
    "svg:svg",
    { width: Math.max(left + columns.length * side, 400), height: top + rows.length * side },
    text(0, 8, say("Rows: what was written. Columns: what was read."), { "text-anchor": "start" }),
    columns.map((name, at) => text(across(at), top - 12, name, bold)),
    rows.map((name, at) => text(left - 10, down(at), cut(name), { ...bold, "text-anchor": "end" })),
    counts.flatMap((line, label) => line.flatMap((number, answer) => cell(number, label, answer))),
  );
  return {
    picture,
    rows: [
      [say("written"), ...columns.map((_, at) => facts.classes[at])],
      ...counts.map((line, label) => [facts.classes[label], ...line]),
    ],
  };
}
