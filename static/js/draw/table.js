// Shows an upload's tables as grids that can be typed over, and ties each cell to its place.
import { formatConfidence } from "../lib/answer.js";
import {
  $,
  $$,
  ARROWS,
  boxStyle,
  el,
  fillTable,
  setAria,
  setStyle,
  setText,
  sharpContext,
} from "../lib/dom.js";
import { plural, say } from "../lib/say.js";
import { ignoringRepeats } from "../lib/toast.js";
import { requireCurrentAnswer } from "./asking.js";
import {
  contains,
  copyTable,
  downloadTables,
  middleOf,
  tablesOf,
  withCorrection,
} from "./cells.js";

const CROP_MARGIN = 0.12; // of the cell's shorter side, since writing often crosses the rules

/** Keep the grids in step with the reply and the corrections. `pages` comes from connectPages. */
export function connectTable(state, pages) {
  let tables = [];
  let cells = []; // those of all the tables, in reading order
  let shownFile;
  let isGoingOn = false; // "Next to check" has turned the page, and waits for its reading.
  const fields = () => $$("#grids input");

  function correct(index, text) {
    const { corrections, drawing } = state.now;
    state.set({ corrections: withCorrection(corrections, drawing.sheet.file, cells[index], text) });
  }

  function choose(index) {
    fields()[index]?.focus();
    fields()[index]?.select();
  }

  /** Go to the next cell to check: later on this page, on the next page, or from the top again. */
  function goToNext() {
    const { cell, drawing } = state.now;
    if ($("#table").hidden || $("#grids").inert) return;
    const later = cells.findIndex((each, index) => each.needsCheck && index > (cell ?? -1));
    isGoingOn = later < 0 && drawing.sheet.page < drawing.sheet.file.pages;
    if (isGoingOn) pages.turnTo(drawing.sheet.page + 1);
    else choose(later < 0 ? cells.findIndex((each) => each.needsCheck) : later);
  }

  function onKey(event) {
    const { key, target, isComposing, shiftKey, altKey, ctrlKey, metaKey } = event;
    const index = fields().indexOf(target);
    if (index < 0 || isComposing || shiftKey || altKey || ctrlKey || metaKey) return;
    const { table, row, column, text, needsCheck } = cells[index];
    if (key === "Enter") {
      if (needsCheck && !text.includes("?")) correct(index, text); // It was right as it stood.
      return goToNext();
    }
    if (key === "Escape") return correct(index, undefined);
    // Left and right move the caret until it is at that end of the text.
    const [dx, dy] = ARROWS[key] ?? [];
    if (!dy && !(dx < 0 ? !target.selectionStart : dx && target.selectionEnd === text.length))
      return;
    event.preventDefault();
    choose(cells.indexOf(tables[table][row + dy]?.[column + dx]));
  }

  $("#grids").onkeydown = onKey;
  $("#grids").oninput = ({ target }) => correct(fields().indexOf(target), target.value);
  $("#grids").addEventListener("focusin", ({ target }) => {
    if (!target.matches("input")) return;
    state.set({ cell: fields().indexOf(target) });
    target.select(); // Typing then replaces the text, as in a spreadsheet.
  });
  $("#paper").addEventListener("click", (event) => {
    const index = state.now.isErasing || !event.detail ? -1 : cellAt(event, cells, state.now.reply);
    choose(index);
  });
  $("#next-doubt").onclick = goToNext;
  $("#copy-table").onclick = ignoringRepeats(() => {
    requireCurrentAnswer(state.now);
    return copyTable(tables[cells[state.now.cell]?.table ?? 0]);
  });
  $("#download-table").onclick = ignoringRepeats(() => {
    requireCurrentAnswer(state.now);
    return downloadTables(state.now, pages.drawingOf);
  });
  new ResizeObserver(() => paintCrop(cells[state.now.cell], state.now.reply)).observe($("#crop"));

  state.watch(
    ({ reply, corrections, cell, drawing }) => {
      const { file } = drawing.sheet;
      // While the next page is read, the old grid keeps its room, so that nothing jumps.
      const isTurning = reply.status === "pending" && Boolean(file) && file.key === shownFile;
      $("#grids").inert = isTurning || reply.drawing?.sheet !== drawing.sheet;
      tables = file && !$("#grids").inert ? tablesOf(reply, corrections) : [];
      cells = tables.flat(2);
      showMarks(cells, cell, reply);
      if (isTurning || (reply.drawing && $("#grids").inert && file?.key === shownFile)) return;

      // A page without a table keeps the card, from which the other pages' tables are saved.
      const isShown = cells.length > 0 || (file?.pages > 1 && file.key === shownFile);
      shownFile = isShown ? file.key : null;
      $("#table").hidden = !isShown;
      $("#view-draw").classList.toggle("has-table", isShown);
      showGrids(tables, cell);
      showStatus(cells, drawing.sheet);
      setText($("#cell-note"), describeCell(cells[cell]));
      paintCrop(cells[cell], reply);
      if (isGoingOn && reply.drawing === drawing) {
        isGoingOn = false;
        queueMicrotask(goToNext);
      }
    },
    ["reply", "corrections", "cell"],
  );
}

/** Return the index of the cell under a click, or -1. Boxes overlap where a photo is askew. */
function cellAt({ clientX, clientY }, cells, { drawing }) {
  const sheet = $("#cell-marks").getBoundingClientRect();
  const point = [(clientX - sheet.x) / sheet.width, (clientY - sheet.y) / sheet.height];
  const distances = cells.map((cell) => {
    const place = drawing.relativeBox(cell.box);
    const [dx, dy] = middleOf(place).map((at, axis) => (at - point[axis]) / place[axis + 2]);
    return contains(place, point) ? Math.hypot(dx, dy) : Infinity;
  });
  const nearest = Math.min(...distances);
  return nearest < Infinity ? distances.indexOf(nearest) : -1;
}

function showGrids(tables, chosen) {
  const holder = $("#grids");
  // The fields are made anew only for another shape, so that typing keeps its focus.
  const shape = String(tables.map((rows) => [rows.length, rows[0].length]));
  if (holder.dataset.shape !== shape) holder.replaceChildren(...tables.map(emptyGrid));
  holder.dataset.shape = shape;
  const cells = tables.flat(2);
  $$("input", holder).forEach((field, index) => {
    const { text, needsCheck, isWords, isTyped } = cells[index];
    if (field.value !== text) field.value = text;
    field.classList.toggle("doubtful", needsCheck && !isWords);
    field.classList.toggle("words-cell", isWords);
    field.classList.toggle("typed", isTyped);
    field.classList.toggle("chosen", index === chosen);
    setAria(field, { invalid: needsCheck });
    setStyle(field, { "--length": isWords ? 2 : Math.max(text.length, 1) });
  });
}

function emptyGrid(rows, index, tables) {
  const typing = { size: 1, autocomplete: "off", spellcheck: false, enterkeyhint: "next" };
  const field = (cell) => el("td", {}, el("input", { ...typing, "aria-label": placeOf(cell) }));
  const table = el("table");
  fillTable(
    table,
    ["", ...rows[0].map(({ column }) => String(column + 1))],
    rows.map((cells, row) => el("tr", {}, el("th", { scope: "row" }, row + 1), cells.map(field))),
  );
  if (tables.length > 1) table.prepend(el("caption", {}, say("Table {n}", { n: index + 1 })));
  return table;
}

function showMarks(cells, chosen, { drawing }) {
  const marks = cells.map(({ needsCheck, isWords, box: place }, index) => {
    const kinds = [needsCheck && !isWords && "doubtful", index === chosen && "chosen"];
    const names = kinds.filter(Boolean).join(" ");
    return names && el("div", { class: names, style: boxStyle(...drawing.relativeBox(place)) });
  });
  $("#cell-marks").replaceChildren(...marks.filter(Boolean));
}

function showStatus(cells, { file, page }) {
  const words = cells.filter((cell) => cell.isWords).length;
  const doubts = cells.filter((cell) => cell.needsCheck).length - words;
  let headline = plural("{n} doubtful cell", "{n} doubtful cells", doubts);
  if (!doubts) headline = cells.length ? say("No doubtful cells") : say("No table on this page");
  const detail = words
    ? plural("{n} cell of words to type", "{n} cells of words to type", words)
    : "";
  if ($("#table-status").textContent !== headline + detail) {
    $("#table-status").replaceChildren(el("strong", {}, headline), detail);
  }
  $("#copy-table").hidden = !cells.length;
  setAria($("#next-doubt"), { disabled: !doubts && !words && page === file?.pages });
}

const placeOf = ({ row, column }) =>
  say("Row {row}, column {column}", { row: row + 1, column: column + 1 });

function describeCell(cell) {
  if (!cell) return say("Choose a cell here or in the picture. Enter accepts it and goes on.");
  let verdict = formatConfidence(cell.confidence);
  if (cell.isWords) verdict = say("Words are not read, so type them");
  if (cell.isTyped) verdict = say("Checked by you");
  return `${placeOf(cell)}. ${verdict}.`;
}

/** Paint a cell's part of the picture, the right way up. */
function paintCrop(cell, { drawing, rotation }) {
  const canvas = $("#crop");
  if ($("#table").hidden || !canvas.clientWidth) return; // Measuring would force a layout.
  const context = sharpContext(canvas);
  if (!cell) return;
  const { image, width: sheetWidth, height: sheetHeight } = drawing.sheet;
  const inPixels = (share, at) => share * (at % 2 ? sheetHeight : sheetWidth);
  const place = drawing.relativeBox(cell.box).map(inPixels);
  const margin = 2 * CROP_MARGIN * Math.min(place[2], place[3]);
  const [width, height] = [place[2] + margin, place[3] + margin];
  const [across, down] = rotation % 180 ? [height, width] : [width, height];
  const scale = Math.min(canvas.clientWidth / across, canvas.clientHeight / down);
  const [x, y] = middleOf(place);
  context.translate(canvas.clientWidth / 2, canvas.clientHeight / 2);
  context.rotate((rotation * Math.PI) / 180);
  context.scale(scale, scale);
  const [left, top] = [-width / 2, -height / 2];
  context.drawImage(image, x + left, y + top, width, height, left, top, width, height);
}
