// A run or a race on one sheet of paper, which is printed in place of the page.
import { $, el } from "./dom.js";
import { standalone } from "./figure.js";
import { LANGUAGE, say } from "./say.js";
import { chartFigure, swatch } from "./chart.js";
import { dataName } from "./model-choice.js";
import { fillStandings } from "./standings.js";

// The first of these that fits is printed. A tight one has the charts side by side.
const ROOMY = [300, 270, 240, 210, 180].map((height) => ({ chart: [680, height], text: 12.5 }));
const TIGHT = [12, 11, 10, 9, 8, 7, 6.5, 6].map((text) => ({
  chart: [380, 220],
  text,
  isTight: true,
}));

const views = new Map();

/**
 * Gives a view a report, for its `button` and for the browser's own Print. `describe()` returns
 * { title, words, runs, charts }, or nothing while there is nothing to report.
 */
export function offerReport(button, describe) {
  views.set(button.closest(".view"), describe);
  button.onclick = () => print();
}

addEventListener("beforeprint", () => {
  const report = views.get($(".view:not([hidden])"))?.();
  $("#report")?.remove();
  document.documentElement.classList.toggle("reporting", Boolean(report));
  if (!report) return;
  const sheet = document.body.appendChild(el("article", { id: "report" }));
  for (const layout of [...ROOMY, ...TIGHT]) {
    sheet.className = layout.isTight ? "day tight" : "day";
    sheet.style.fontSize = `${layout.text}px`;
    sheet.replaceChildren(...partsOf(report, layout.chart));
    if (sheet.scrollHeight <= sheet.clientHeight) break;
  }
});

function partsOf({ title, words, runs, charts }, size) {
  const date = new Date().toLocaleDateString(LANGUAGE, { dateStyle: "long" });
  const table = el("table", { class: "numbers standings" });
  const pictures = charts.map((subject) => {
    const figure = chartFigure(subject, ...size);
    const legend = runs.length > 1 ? [] : figure.legend; // The table names the runs.
    return standalone({ ...figure, note: "", legend }, 0);
  });
  return [
    el("header", {}, el("h2", {}, title), el("p", {}, `digitlab · ${date}`)),
    el("p", {}, words ?? ""),
    el("section", {}, el("h3", {}, say("Settings")), settingsOf(runs)),
    el("section", {}, el("h3", {}, say("Results")), fillStandings(table, runs)),
    el("div", { class: "figures" }, pictures),
  ];
}

/** What all the runs share is said once. */
function settingsOf(runs) {
  const settings = runs.map(({ summary, data }) => [...summary, dataName(data)]);
  const shared = settings[0].filter((phrase) => settings.every((its) => its.includes(phrase)));
  const chip = (phrase) => el("span", {}, phrase);
  const line = (sign, phrases) =>
    phrases.length > 0 && el("li", {}, sign, el("p", {}, phrases.map(chip)));
  const apart = (its) => its.filter((phrase) => !shared.includes(phrase));
  return el(
    "ol",
    {},
    line(runs.length > 1 && el("b", {}, say("All:")), shared),
    settings.map((its, series) => line(swatch(series), apart(its))),
  );
}
