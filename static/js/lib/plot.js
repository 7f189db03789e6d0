// This module draws a line chart as an SVG of any size. chart.js puts the drawing on the page.
import { clamp, el } from "./dom.js";
import { LANGUAGE } from "./say.js";

// A printer may have no colours, so on paper even the first two lines differ in their dashes.
const DASHES = ["", "var(--second-dashes)", "7 5", "2 5", "12 4", "7 4 2 4"];
// Browsers drop a line whose coordinates are huge, as those of a diverging loss can be.
const MAX_COORDINATE = 100_000;

/** How many lines can each have a colour of their own. */
export const MAX_SERIES = DASHES.length;

const tickLabel = new Intl.NumberFormat(LANGUAGE, {
  notation: "compact",
  maximumSignificantDigits: 3,
}).format;
let clipPathCount = 0;

/** Return the CSS colour of the line with this index. */
export const seriesColour = (series) => `var(--series-${series % MAX_SERIES})`;

const strokeAttributes = ({ series, faint }) => ({
  class: faint ? "stroke faint" : "stroke",
  style: {
    stroke: seriesColour(series),
    "stroke-dasharray": faint ? "" : DASHES[series % MAX_SERIES],
  },
});

/** Return a short piece of a line, centred on (0, 0), for the legend inside an SVG. */
export const lineSample = (line) => el("svg:line", { x1: -11, x2: 11, ...strokeAttributes(line) });

/** Return a short piece of a line as an SVG of its own, for a legend or table in HTML. */
export const swatch = (series, faint = false) =>
  el(
    "svg:svg",
    { class: "swatch", viewBox: "-13 -4 26 8", "aria-hidden": true },
    lineSample({ series, faint }),
  );

/**
 * Draw the lines with their axes. The options are those of `chart` in chart.js.
 *
 * Return the `svg`, the functions `toX` and `toY` that turn values into pixels, and the `top` and
 * `bottom` of the plotting area. On the page a caption names the y axis, so only a chart that is
 * saved or printed needs `withYLabel`.
 */
export function plot({ lines, ...options }, width, height, { withYLabel = false } = {}) {
  const { xLabel, yLabel, mark, xScale = (x) => x } = options;
  const { xFormat = tickLabel, yFormat = tickLabel } = options;
  const points = lines.flatMap((line) => line.points);
  const largest = (axis) => points.reduce((max, point) => Math.max(max, point[axis]), 0) || 1;
  const [xMin, xMax] = options.xRange ?? [0, largest(0)];
  const [yMin, yMax] = options.yRange ?? [0, largest(1)];
  const [left, right, top, bottom] = [withYLabel ? 64 : 44, width - 16, 10, height - 44];
  const toX = (x) =>
    left + ((xScale(x) - xScale(xMin)) / (xScale(xMax) - xScale(xMin))) * (right - left);
  const toY = (y) =>
    clamp(top + ((yMax - y) / (yMax - yMin)) * (bottom - top), -MAX_COORDINATE, MAX_COORDINATE);

  const text = (x, y, anchor, content, attributes) =>
    el("svg:text", { x, y, "text-anchor": anchor, ...attributes }, content);
  const polyline = (line) => {
    const pixels = line.points.map(([x, y]) => `${toX(x).toFixed(1)},${toY(y).toFixed(1)}`);
    const attributes = strokeAttributes(line);
    if (pixels.length === 1) {
      // A lone point is drawn as a wide line of no length, which shows as a dot.
      pixels.push(pixels[0]);
      attributes.style["stroke-width"] = 7;
    }
    return el("svg:polyline", { points: pixels.join(" "), ...attributes });
  };
  const remark = (line, index) =>
    text(right - 8, top + 14 + 14 * index, "end", line.remark, {
      style: { fill: seriesColour(line.series), "font-weight": 700 },
    });
  const marker = ([x, y]) => [
    el("svg:path", { class: "guide", d: `M${toX(x)},${bottom} V${toY(y)} H${left}` }),
    el("svg:circle", { class: "marker", cx: toX(x), cy: toY(y), r: 6.5 }),
  ];
  // Counts such as updates and epochs get no ticks between the whole numbers.
  const isCount = !options.xRange && points.every(([x]) => Number.isInteger(x));
  const xTickCount = Math.min(width / 80, isCount ? xMax : Infinity);
  const xTicks = options.xTicks ?? ticks(xMin, xMax, xTickCount).map((x) => [x, xFormat(x)]);
  const clipId = `clip-${clipPathCount++}`;

  const svg = el(
    "svg:svg",
    { class: "plot", width, height, viewBox: `0 0 ${width} ${height}` },
    ticks(yMin, yMax, height / 45).flatMap((y) => [
      el("svg:line", { class: "rule", x1: left, x2: right, y1: toY(y), y2: toY(y) }),
      text(left - 8, toY(y) + 4, "end", yFormat(y)),
    ]),
    xTicks.map(([x, label]) => text(toX(x), bottom + 16, "middle", label)),
    text((left + right) / 2, height - 9, "middle", xLabel),
    withYLabel && text(-(top + bottom) / 2, 12, "middle", yLabel, { transform: "rotate(-90)" }),
    el(
      "svg:clipPath",
      { id: clipId },
      el("svg:rect", { y: top - 2, width, height: bottom - top + 4 }),
    ),
    el("svg:g", { "clip-path": `url(#${clipId})` }, lines.map(polyline)),
    lines.filter((line) => line.remark).map(remark),
    mark ? marker(mark) : null,
  );
  return { svg, toX, toY, top, bottom };
}

/** Return about `count` round numbers between `min` and `max`. */
function ticks(min, max, count) {
  const roughStep = (max - min) / count;
  const step = [1, 2, 5, 10]
    .map((factor) => factor * 10 ** Math.floor(Math.log10(roughStep)))
    .find((candidate) => candidate >= roughStep);
  const first = Math.ceil(min / step - 1e-9);
  const last = Math.floor(max / step + 1e-9);
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}
