// The Mistakes view: a confusion matrix whose cells open the images behind them.
import { recall } from "../lib/address.js";
import { get, newestWins } from "../lib/api.js";
import { $, el, fillTable, row, setText } from "../lib/dom.js";
import { className, count, percent } from "../lib/format.js";
import { offerModels } from "../lib/models.js";
import { fromPixels, tile } from "../lib/tiles.js";

export default function mistakesView({ lookInside }) {
  const choice = $("#mistakes-model");
  let cell = null; // { label, answer }, or null for all errors
  let images = [];

  const refresh = newestWins(async () => {
    const [model, asked, known] = [choice.value, cell, images];
    const found = await get("lab/mistakes", { model, ...asked, start: known.length });
    if (known !== images) return;
    images = [...known, ...found.images];
    setText(
      $("#mistakes-words"),
      `${percent(found.accuracy, 2)} right on ${count(found.count)} test digits from ${found.data}`,
    );
    showMatrix(found.confusion, cell, open);
    const subject = cell ? `${cell.label} read as ${found.classes[cell.answer]}` : "Errors";
    setText($("#gallery-title"), `${subject}: ${count(found.matching)}, the most confident first`);
    $("#all-errors").hidden = !cell;
    $("#more-mistakes").hidden = images.length >= found.matching;
    $("#mistakes").replaceChildren(
      ...images.map(({ pixels, label, answer, confidence }) =>
        el(
          "button",
          { onclick: () => lookInside(model, pixels) },
          tile(fromPixels(pixels)),
          `${label} read as ${className(answer)}`,
          el("small", {}, percent(confidence)),
        ),
      ),
    );
  });

  function open(chosen) {
    [cell, images] = [chosen, []];
    refresh();
  }

  choice.addEventListener("change", () => open(null));
  $("#all-errors").addEventListener("click", () => open(null));
  $("#more-mistakes").addEventListener("click", refresh);
  return {
    show: newestWins(async () => {
      const model = recall("model");
      await offerModels(choice, model, model?.startsWith("run:") ? [[model, "your run"]] : []);
      open(null);
    }),
  };
}

function showMatrix(confusion, chosen, open) {
  const table = $("#confusion");
  const hadFocus = table.contains(document.activeElement);
  const most = Math.max(1, ...confusion.flatMap((counts, label) => counts.toSpliced(label, 1)));
  const button = (number, label, answer) => {
    const isError = number > 0 && label !== answer;
    const attributes = {
      "aria-label": `${number} times, ${label} was read as ${answer < 10 ? answer : "not a digit"}`,
      "aria-pressed": chosen?.label === label && chosen.answer === answer,
      class: isError ? "hot" : undefined,
      disabled: number ? undefined : "",
      style: isError ? { "--heat": number / most } : {},
      onclick: () => open({ label, answer }),
    };
    return el("button", attributes, number || "");
  };
  const rows = confusion
    .slice(0, 10)
    .map((counts, label) =>
      row([label, ...counts.map((number, answer) => button(number, label, answer))]),
    );
  fillTable(table, ["", ...confusion.map((_, answer) => className(answer))], rows);
  if (hadFocus) $('[aria-pressed="true"]', table)?.focus();
}
