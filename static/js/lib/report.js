// This module prints a run or a race on one sheet of paper, in place of the page.
import { chartFigure, swatch } from "./chart.js";
import { $, el } from "./dom.js";
import { dataName } from "./model-choice.js";
import { fillStandings } from "./runs.js";
import { standaloneSvg } from "./saving.js";
import { LANGUAGE, say } from "./say.js";

// The first layout that fits the sheet is printed. A tight one has the charts side by side.
const LAYOUTS = [
  ...[300, 270, 240, 210, 180].map((height) => ({ chartSize: [680, height], fontSize: 12.5 })),
  ...[12, 11, 10, 9, 8, 7, 6.5, 6].map((fontSize) => ({
    chartSize: [380, 220],
    fontSize,
    isTight: true,
  })),
];

const reportsByView = new Map();

/**
 * Make `button`, and the browser's own Print, print a report of the view that the button is in.
 * `getReport()` returns { title, text, runs, charts }, or a falsy value if there is no run.
 */
export function offerReport(button, getReport) {
  reportsByView.set(button.closest(".view"), getReport);
  button.onclick = () => print();
}

addEventListener("beforeprint", () => {
  const report = reportsByView.get($(".view:not([hidden])"))?.();
  $("#report")?.remove();
  document.documentElement.classList.toggle("reporting", Boolean(report));
  if (!report) return;
  const sheet = document.body.appendChild(el("article", { id: "report" }));
  for (const { chartSize, fontSize, isTight } of LAYOUTS) {
    sheet.className = isTight ? "day tight" : "day";
    sheet.style.fontSize = `${fontSize}px`;
    sheet.replaceChildren(...reportSections(report, chartSize));
    if (sheet.scrollHeight <= sheet.clientHeight) break;
  }
});

function reportSections({ title, text, runs, charts }, chartSize) {
  const date = new Date().toLocaleDateString(LANGUAGE, { dateStyle: "long" });
  const table = el("table", { class: "numbers standings" });
  const pictures = charts.map((spec) => {
    const figure = chartFigure(spec, ...chartSize);
    const legend = runs.length > 1 ? [] : figure.legend; // The table is the legend of a race.
    return standaloneSvg({ ...figure, note: "", legend }, 0);
  });
  return [
    el("header", {}, el("h2", {}, title), el("p", {}, `digitlab · ${date}`)),
    el("p", {}, text ?? ""),
    el("section", {}, el("h3", {}, say("Settings")), settingsList(runs)),
    el("section", {}, el("h3", {}, say("Results")), fillStandings(table, runs)),
    el("div", { class: "figures" }, pictures),
  ];
}

/** List the settings that all runs share once, and then each run's own. */
function settingsList(runs) {
  const settingsByRun = runs.map(({ summary, data }) => [...summary, dataName(data)]);
  const isShared = (setting) => settingsByRun.every((settings) => settings.includes(setting));
  const isOwn = (setting) => !isShared(setting);
  const chip = (setting) => el("span", {}, setting);
  const item = (marker, settings) =>
    settings.length > 0 && el("li", {}, marker, el("p", {}, settings.map(chip)));
  return el(
    "ol",
    {},
    item(runs.length > 1 && el("b", {}, say("All:")), settingsByRun[0].filter(isShared)),
    settingsByRun.map((settings, series) => item(swatch(series), settings.filter(isOwn))),
  );
}
