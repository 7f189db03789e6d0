// Line charts, in SVG.
import { el } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { LANGUAGE, say } from "../lib/say.js";

const MARGIN = { left: 44, right: 16, top: 10, bottom: 36 };
export const AXES = {
  step: [0, say("updates")],
  images: [1, say("images seen")],
  seconds: [2, say("seconds")],
};
const DASHES = ["", "", "7 5", "2 5", "12 4", "7 4 2 4"];
const compact = new Intl.NumberFormat(LANGUAGE, {
  notation: "compact",
  maximumSignificantDigits: 3,
});

export const seriesColour = (index) => `var(--series-${index % 6})`;

const contents = new WeakMap();
const resizing = new ResizeObserver((changes) => {
  for (const { target } of changes) draw(target, ...contents.get(target));
});

/** `lines` are { points: [[x, y], ...], series, faint }. The chart follows its holder's size. */
export function chart(holder, lines, options) {
  contents.set(holder, [lines, options]);
  resizing.observe(holder);
  draw(holder, lines, options);
  return holder;
}

function draw(holder, lines, { xLabel, yRange, yFormat = compact.format, xTicks }) {
  const [width, height] = [holder.clientWidth, holder.clientHeight];
  const points = lines.flatMap((line) => line.points);
  if (!width) return;
  const largest = (axis) => points.reduce((most, point) => Math.max(most, point[axis]), 0) || 1;
  const [right, [low, high]] = [largest(0), yRange ?? [0, largest(1)]];
  const toX = (x) => MARGIN.left + (x / right) * (width - MARGIN.left - MARGIN.right);
  const tall = height - MARGIN.top - MARGIN.bottom;
  const toY = (y) => MARGIN.top + ((high - y) / (high - low)) * tall;
  // The lines go in a window of their own, which cuts off whatever is out of range.
  const frame = { y: MARGIN.top - 2, width, height: tall + 4 };
  frame.viewBox = `0 ${frame.y} ${width} ${frame.height}`;
  const text = (x, y, anchor, words) => el("svg:text", { x, y, "text-anchor": anchor }, words);
  const across = xTicks ?? ticks(0, right, width / 80).map((x) => [x, compact.format(x)]);
  const last = lines
    .filter((line) => !line.faint && line.points.length)
    .map((line) => line.points.at(-1)[1]);
  const latest = last.map((y) => yFormat(y)).join("; ");
  const label = say("A chart against {axis}. Latest: {latest}", { axis: xLabel, latest });
  holder.replaceChildren(
    el(
      "svg:svg",
      { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
      ticks(low, high, height / 45).flatMap((y) => [
        el("svg:line", { x1: toX(0), x2: toX(right), y1: toY(y), y2: toY(y) }),
        text(MARGIN.left - 8, toY(y) + 4, "end", yFormat(y)),
      ]),
      across.map(([x, words]) => text(toX(x), height - 20, "middle", words)),
      text(toX(right / 2), height - 4, "middle", xLabel),
      el(
        "svg:svg",
        frame,
        lines.map((line) => polyline(line, toX, toY)),
      ),
    ),
  );
}

function polyline({ points, series, faint }, toX, toY) {
  const places = points.map(([x, y]) => `${toX(x).toFixed(1)},${toY(y).toFixed(1)}`);
  return el("svg:polyline", {
    class: faint ? "faint" : undefined,
    points: [...places.slice(0, 1), ...places].join(" "), // A lone point shows as a dot.
    style: { stroke: seriesColour(series), "stroke-dasharray": faint ? "" : DASHES[series % 6] },
  });
}

/** Round numbers from low to high, about `wanted` of them. */
function ticks(low, high, wanted) {
  const rough = (high - low) / wanted;
  const step = [1, 2, 5, 10]
    .map((n) => n * 10 ** Math.floor(Math.log10(rough)))
    .find((n) => n >= rough);
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, index) => (first + index) * step);
}

/** The loss and the accuracy of some runs, against "step", "images" or "seconds". */
export function chartRuns(lossHolder, accuracyHolder, runs, axis) {
  const [column, xLabel] = AXES[axis];
  const line = (records, value) => records.map((record) => [record[column], record[value]]);
  const noisy = runs.map(({ losses }, series) => ({
    points: line(losses, 3),
    series,
    faint: true,
  }));
  const smooth = runs.map(({ losses }, series) => ({ points: line(losses, 4), series }));
  const worst = Math.max(1, ...smooth.flatMap(({ points }) => points.map(([, loss]) => loss)));
  chart(lossHolder, [...noisy, ...smooth], { xLabel, yRange: [0, 1.15 * worst] });

  const lines = runs.map(({ accuracies }, series) => ({ points: line(accuracies, 3), series }));
  // Once every run is good, the differences are all near the top.
  const lowest = Math.min(1, ...lines.map(({ points }) => points.at(-1)?.[1] ?? 0));
  const floor = lowest > 0.96 ? 0.8 : lowest > 0.8 ? 0.5 : 0;
  chart(accuracyHolder, lines, { xLabel, yRange: [floor, 1], yFormat: (y) => percent(y, 0) });
}
