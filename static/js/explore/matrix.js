// Draws the confusion matrix: as a table of buttons on the page, and as a picture to save.
import { quoteClass, classSymbols } from "../lib/classes.js";
import { $, clamp, el, fillTable, setStyle, setText, tableRow } from "../lib/dom.js";
import { count, percent, sum } from "../lib/format.js";
import { plural, say } from "../lib/say.js";
import { shortName } from "./common.js";

const MAX_NAME_LENGTH = 16; // A saved picture cuts longer class names short.
const MAX_ROOMY_COLUMNS = 11; // A matrix with more columns gets smaller cells.

/** Return the counts with their headings. Long class names head the rows, and numbers the columns. */
export function prepareMatrix(info, confusion) {
  const counts = info.reads_digits ? confusion.slice(0, 10) : confusion;
  const maxErrors = Math.max(1, ...counts.flatMap((line, label) => line.toSpliced(label, 1)));
  const hasShortNames = classSymbols(info);
  const columns = confusion.map((_, index) =>
    hasShortNames ? shortName(info, index) : String(index + 1),
  );
  const rows = counts.map((_, index) =>
    hasShortNames ? columns[index] : `${index + 1}. ${info.classes[index]}`,
  );
  const heat = (label, answer) => (label === answer ? 0 : counts[label][answer] / maxErrors);
  return { info, counts, columns, rows, heat, hasShortNames };
}

const heatColour = (heat) => `hsl(33 100% ${90 - 34 * heat}%)`;

/** Fill the page's table. `onChoose({ label, answer })` is called when a cell is pressed. */
export function showMatrix({ info, counts, columns, rows, heat, hasShortNames }, chosen, onChoose) {
  const button = (number, label, answer) => {
    const description = plural(
      "{n} time, {label} was read as {answer}",
      "{n} times, {label} was read as {answer}",
      number,
      { label: quoteClass(info, label), answer: quoteClass(info, answer) },
    );
    if (!number) return el("button", { disabled: "", "aria-label": description });
    const explain = ({ target }) => showTip(target, description, number / sum(counts[label]));
    const attributes = {
      "aria-label": description,
      "aria-pressed": chosen.label === label && chosen.answer === answer,
      "data-key": `${label} as ${answer}`,
      ...(number >= 1000 && { "data-long": "" }),
      ...(heat(label, answer) && {
        class: "hot",
        style: { background: heatColour(heat(label, answer)) },
      }),
      onclick: () => onChoose({ label, answer }),
      onpointerenter: explain,
      onfocus: explain,
      onpointerleave: hideTip,
      onblur: hideTip,
    };
    return el("button", attributes, number);
  };
  const table = $("#confusion");
  const lines = counts.map((line, label) =>
    tableRow([rows[label], ...line.map((number, answer) => button(number, label, answer))]),
  );
  hideTip();
  fillTable(table, ["", ...columns], lines);
  table.classList.toggle("named", !hasShortNames);
  table.classList.toggle("large", columns.length > MAX_ROOMY_COLUMNS);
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
    left: `${clamp(left, 0, outer.width - tip.offsetWidth)}px`,
    top: `${y - outer.y - tip.offsetHeight - 4}px`,
  });
}

/** Return the picture and the rows that `saveMenu` saves. */
export function matrixFigure({ info, counts, columns, rows, heat, hasShortNames }) {
  const side = columns.length > MAX_ROOMY_COLUMNS ? 32 : 42;
  const [left, top] = [hasShortNames ? 28 : 130, 44];
  const text = (x, y, content, style) =>
    el("svg:text", { x, y: y + 4, style: { "text-anchor": "middle", ...style } }, content);
  const columnX = (index) => left + (index + 0.5) * side;
  const rowY = (index) => top + (index + 0.5) * side;
  const cell = (number, label, answer) => {
    const fill = heat(label, answer) ? heatColour(heat(label, answer)) : "var(--sunk)";
    const square = { x: left + answer * side, y: top + label * side, rx: 5 };
    const style = { fill: number ? fill : "none", stroke: "var(--line)" };
    return [
      el("svg:rect", { ...square, width: side - 3, height: side - 3, style }),
      text(columnX(answer) - 1.5, rowY(label) - 1.5, number ? count(number) : ""),
    ];
  };
  const bold = { "font-weight": 700 };
  const shorten = (name) =>
    name.length > MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH)}…` : name;
  const picture = el(
    "svg:svg",
    { width: Math.max(left + columns.length * side, 400), height: top + rows.length * side },
    text(0, 8, say("Rows: what was written. Columns: what was read."), { "text-anchor": "start" }),
    columns.map((name, index) => text(columnX(index), top - 12, name, bold)),
    rows.map((name, index) =>
      text(left - 10, rowY(index), shorten(name), { ...bold, "text-anchor": "end" }),
    ),
    counts.flatMap((line, label) => line.flatMap((number, answer) => cell(number, label, answer))),
  );
  return {
    picture,
    rows: [
      [say("written"), ...columns.map((_, index) => info.classes[index])],
      ...counts.map((line, label) => [info.classes[label], ...line]),
    ],
  };
}
