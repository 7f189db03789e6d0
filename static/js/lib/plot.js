// The drawing of a line chart, in SVG, at any size. It knows nothing of the page around it.
import { el } from "./dom.js";
import { LANGUAGE } from "./say.js";

// A printer may have no colours, so on paper even the first two lines differ in their dashes.
const DASHES = ["", "var(--second-dashes)", "7 5", "2 5", "12 4", "7 4 2 4"];
const compact = new Intl.NumberFormat(LANGUAGE, {
  notation: "compact",
  maximumSignificantDigits: 3,
}).format;
let clips = 0;

export const seriesColour = (index) => `var(--series-${index % 6})`;

const pen = ({ series, faint }) => ({
  class: faint ? "stroke faint" : "stroke",
  style: { stroke: seriesColour(series), "stroke-dasharray": faint ? "" : DASHES[series % 6] },
});

/** A short piece of a line, around (0, 0), for a legend. */
export const sampleOf = (line) => el("svg:line", { x1: -11, x2: 11, ...pen(line) });

export const swatch = (series, faint = false) =>
  el(
    "svg:svg",
    { class: "swatch", viewBox: "-13 -4 26 8", "aria-hidden": true },
    sampleOf({ series, faint }),
  );

/**
 * Returns the `svg`, and `toX` and `toY`, which place a value in it. On the page a caption says
 * what is plotted, so only a chart that stands alone `namesY`.
 */
export function plot({ lines, ...options }, width, height, { namesY = false } = {}) {
  const { xLabel, yLabel, xScale = (x) => x, xFormat = compact, yFormat = compact, mark } = options;
  const points = lines.flatMap((line) => line.points);
  const largest = (axis) => points.reduce((most, point) => Math.max(most, point[axis]), 0) || 1;
  const [first, last] = options.xRange ?? [0, largest(0)];
  const [low, high] = options.yRange ?? [0, largest(1)];
  const [left, right, top, bottom] = [namesY ? 64 : 44, width - 16, 10, height - 44];
  const toX = (x) =>
    left + ((xScale(x) - xScale(first)) / (xScale(last) - xScale(first))) * (right - left);
  const toY = (y) => top + ((high - y) / (high - low)) * (bottom - top);

  const text = (x, y, anchor, words, more) =>
    el("svg:text", { x, y, "text-anchor": anchor, ...more }, words);
  const path = (places) => places.map(([x, y]) => `${toX(x).toFixed(1)},${toY(y).toFixed(1)}`);
  const polyline = (line) => {
    const places = path([...line.points.slice(0, 1), ...line.points]); // A lone point is a dot.
    return el("svg:polyline", { points: places.join(" "), ...pen(line) });
  };
  const marker = ([x, y]) => [
    el("svg:path", { class: "guide", d: `M${toX(x)},${bottom} V${toY(y)} H${left}` }),
    el("svg:circle", { class: "marker", cx: toX(x), cy: toY(y), r: 6.5 }),
  ];
  const across = options.xTicks ?? ticks(first, last, width / 80).map((x) => [x, xFormat(x)]);
  const clip = `clip-${clips++}`; // It cuts off whatever is out of range.

  const svg = el(
    "svg:svg",
    { class: "plot", width, height, viewBox: `0 0 ${width} ${height}` },
    ticks(low, high, height / 45).flatMap((y) => [
      el("svg:line", { class: "rule", x1: left, x2: right, y1: toY(y), y2: toY(y) }),
      text(left - 8, toY(y) + 4, "end", yFormat(y)),
    ]),
    across.map(([x, words]) => text(toX(x), bottom + 16, "middle", words)),
    text((left + right) / 2, height - 9, "middle", xLabel),
    namesY && text(-(top + bottom) / 2, 12, "middle", yLabel, { transform: "rotate(-90)" }),
    el(
      "svg:clipPath",
      { id: clip },
      el("svg:rect", { y: top - 2, width, height: bottom - top + 4 }),
    ),
    el("svg:g", { "clip-path": `url(#${clip})` }, lines.map(polyline)),
    mark ? marker(mark) : null,
  );
  return { svg, toX, toY, top, bottom };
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
