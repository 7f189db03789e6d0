// Draws the panels that nn/exercises/figures.py makes from a student's function.
import { chart, swatch } from "../lib/chart.js";
import { showBars } from "../lib/classes.js";
import { el } from "../lib/dom.js";
import { fixed, signed } from "../lib/format.js";
import { say } from "../lib/say.js";
import { tileAt, paint } from "../lib/tiles.js";
import { translate } from "./feedback.js";

const DIGITS = [..."0123456789"];
const DRAW = { tiles: drawTiles, bars: drawBars, chart: drawChart, number: drawNumber };

/** Show the panels in `holder`. */
export function showPanels(holder, panels) {
  holder.replaceChildren();
  for (const panel of panels) {
    const figure = el("figure", {}, el("figcaption", {}, translate(panel.caption)));
    holder.append(figure); // A chart needs its place in the page before it is drawn.
    DRAW[panel.kind](figure, panel);
  }
}

/** Show ten probabilities as bars, or null as empty ones. Return the digit with the highest. */
export function showDigitBars(list, probabilities) {
  const shares = probabilities?.map((share) => Math.min(Math.max(share, 0), 1)) ?? null;
  const answer = shares && probabilities.indexOf(Math.max(...probabilities));
  showBars(list, { classes: DIGITS, shares, answer });
  return answer;
}

function drawTiles(figure, { shape: [count, height, width], values, columns, labels, scores }) {
  const captions = scores?.map((score) => (score === null ? "nan" : signed(score, 1))) ?? labels;
  const tiles = { count, height, width, values: Int8Array.from(values) };
  const canvas = () => el("canvas", { class: "tile", "aria-hidden": true });
  figure.classList.toggle("code-half", columns <= 4 && height > 1);
  if (!captions) {
    figure.append(paint(canvas(), tiles, columns));
    figure.classList.toggle("code-strip", height === 1);
    return;
  }
  const cells = captions.map((caption, index) =>
    el("div", {}, paint(canvas(), tileAt(tiles, index)), caption),
  );
  figure.append(el("div", { class: "code-tiles", style: { "--columns": columns } }, cells));
}

function drawBars(figure, { shares }) {
  figure.append(el("ol", { class: "bars" }));
  showDigitBars(figure.lastChild, shares);
}

function drawNumber(figure, { value }) {
  figure.append(
    el("b", { class: "code-number" }, Number.isFinite(value) ? fixed(value, 2) : value),
  );
}

function drawChart(figure, { caption, xLabel, x, yours, expected }) {
  const pointsOf = (ys) => x.map((at, index) => [at, ys[index]]).filter(([, y]) => y !== null);
  const lines = [
    { name: say("Expected"), points: pointsOf(expected), series: 1, faint: true },
    { name: say("Yours"), points: pointsOf(yours), series: 0 },
  ];
  // A curve that runs away is cut off, so that the right one can still be seen.
  const reach = 2 * Math.max(...expected);
  const yRange = [
    Math.max(Math.min(0, ...yours), -reach),
    Math.min(Math.max(...yours, reach / 2), reach),
  ];
  const holder = el("div", { class: "chart" });
  const key = lines.map(({ name, series, faint }) => el("span", {}, swatch(series, faint), name));
  figure.append(holder, el("p", { class: "legend" }, key));
  const title = translate(caption);
  chart(holder, lines, {
    title,
    xLabel: translate(xLabel),
    yLabel: title,
    xRange: [x[0], x.at(-1)],
    yRange,
  });
}
