// The cells of a reply's tables with the visitor's corrections, and their way into a spreadsheet.
import { MIN_OK_CONFIDENCE } from "../lib/answer.js";
import { LONG_TIMEOUT, post } from "../lib/api.js";
import { download, el } from "../lib/dom.js";
import { say } from "../lib/say.js";
import { toast } from "../lib/toast.js";

const MAX_CORRECTED_FILES = 5;

export const middleOf = ([x, y, width, height]) => [x + width / 2, y + height / 2];

/** Return whether a point lies in a box. */
export const contains = ([left, top, width, height], [x, y]) =>
  left <= x && x <= left + width && top <= y && y <= top + height;

/** Return a reply's tables as rows of cells, each with its place and with any correction. */
export function tablesOf({ tables = [], drawing }, corrections) {
  const { file, page } = drawing?.sheet ?? {};
  return tables.map(({ rows }, table) =>
    rows.map((cells, row) =>
      cells.map((cell, column) => {
        // If the eraser changes a table's shape, corrections must not land in other cells.
        const id = [page, table, rows.length, cells.length, row, column].join(" ");
        const typed = corrections[file?.key]?.[id];
        const text = typed ?? cell.text;
        const isTyped = typed !== undefined;
        const needsCheck = !isTyped && cell.confidence < MIN_OK_CONFIDENCE;
        const isWords = needsCheck && /^[? ]+$/.test(text);
        return { ...cell, id, table, row, column, text, isTyped, needsCheck, isWords };
      }),
    ),
  );
}

/** Return the corrections with one more. Only the newest few files keep theirs. */
export function withCorrection(corrections, { key }, cell, text) {
  const others = Object.entries(corrections).filter(([other]) => other !== String(key));
  const own = [key, { ...corrections[key], [cell.id]: text }];
  return Object.fromEntries([...others.slice(1 - MAX_CORRECTED_FILES), own]);
}

let pasteable = {}; // the last rows that were copied, and their text

/** Put a table's cells on the clipboard. The server keeps their text from running as formulas. */
export async function copyTable(table) {
  const rows = table.map((cells) => cells.map(({ text }) => text));
  const key = JSON.stringify(rows);
  if (pasteable.key !== key) pasteable = { key, ...(await post("spreadsheet", rows, { tabs: 1 })) };
  // A page that is served over plain HTTP, as in a classroom, has no navigator.clipboard.
  const field = el("textarea", { readonly: "", style: { position: "fixed", opacity: 0 } });
  const focused = document.activeElement;
  document.body.append(Object.assign(field, { value: pasteable.csv }));
  field.select();
  const isCopied = document.execCommand("copy");
  field.remove();
  focused.focus();
  // Safari copies only straight after a click, and the second click does not wait for the server.
  toast(isCopied ? say("Copied.") : say("The table is ready. Press Copy once more."));
}

/** Save the tables of every page of the upload, in the columns of `digitlab predict --table`. */
export async function downloadTables({ reply, corrections, model }, drawingOf) {
  const { file, page: shownPage } = reply.drawing.sheet;
  const rows = [];
  for (let page = 1; page <= file.pages; page++) {
    let pageReply = reply;
    if (page !== shownPage) {
      toast(say("Reading page {page} of {pages}…", { page, pages: file.pages }));
      const drawing = await drawingOf(file, page);
      pageReply = { ...(await post("predict", drawing.body, { model }, LONG_TIMEOUT)), drawing };
    }
    for (const cells of tablesOf(pageReply, corrections).flat()) {
      const check = cells.filter((cell) => cell.needsCheck).map((cell) => cell.column + 1);
      const place = [file.name, page, cells[0].table + 1, cells[0].row + 1];
      rows.push([...place, check.join(" "), ...cells.map(({ text }) => text)]);
    }
  }
  const header = ["file", "page", "table", "row", "check"];
  const width = Math.max(...rows.map((row) => row.length));
  const fill = (row, filler) => Array.from({ length: width }, (_, at) => row[at] ?? filler(at));
  const lines = [
    fill(header, (at) => at - header.length + 1),
    ...rows.map((row) => fill(row, () => "")),
  ];
  const { csv } = await post("spreadsheet", lines, { locale: navigator.language });
  download(new Blob([csv], { type: "text/csv" }), `${file.name.replace(/\.\w+$/, "")}.csv`);
  const hasDoubts = rows.some((row) => row[header.indexOf("check")]);
  toast(
    hasDoubts ? say("Saved. The column “check” lists the cells still to check.") : say("Saved."),
  );
}
