// A line chart on the page. It fits its container, shows its values in a tooltip, and can be saved.
import { clamp, el, setAria, setStyle } from "./dom.js";
import { compactNumber } from "./format.js";
import { lineSample, plot, seriesColour, swatch } from "./plot.js";
import { saveMenu } from "./saving.js";
import { say } from "./say.js";

export { swatch };

const SAVED_SIZE = [640, 340];
const TOOLTIP_GAP = 12; // The distance from the cursor to the tooltip, in pixels.

const charts = new WeakMap();
const resizeObserver = new ResizeObserver((entries) => {
  for (const { target } of entries) charts.get(target).draw();
});

/**
 * Draw a chart in `container`, or redraw the one that is there, and return the container.
 *
 * Each of the `lines` is { points: [[x, y], ...], series, name, faint, remark }, with x ascending.
 * `series` picks the colour, and a `remark` is written in the chart's corner. The options are:
 *
 *   title, note       the heading of a saved file
 *   xLabel, yLabel    the names of the axes
 *   xRange, yRange    [min, max]; by default from 0 to the largest value
 *   xScale, xTicks    such as Math.log2, and [[x, label], ...]
 *   xFormat, yFormat  functions that format the ticks
 *   xExact, yExact    functions that format the tooltip, where the ticks' format is too rough
 *   mark              the [x, y] of a point to highlight
 *   onPoint           called with the x that is pointed at, and with null when none is
 */
export function chart(container, lines, options) {
  if (!charts.has(container)) charts.set(container, new Chart(container));
  charts.get(container).draw({ lines, ...options });
  return container;
}

/** Return a chart's `spec`, which is { lines, ...options }, as a figure that saving.js can save. */
export function chartFigure(spec, width, height) {
  const { title, note, lines, xLabel, yLabel } = spec;
  const namedLines = legendLines(lines).filter(({ name }) => name);
  const headings = lines.map(({ name }) => (name ? `${name} (${yLabel})` : yLabel));
  const columns = lines.map(({ points }) => new Map(points));
  return {
    title,
    note,
    picture: plot(spec, width, height, { withYLabel: true }).svg,
    legend: namedLines.map((line) => ({ name: line.name, sample: lineSample(line) })),
    rows: [
      [xLabel, ...headings],
      ...xValuesOf(lines).map((x) => [x, ...columns.map((column) => column.get(x) ?? null)]),
    ],
  };
}

/** Return, in order, every x at which some line has a point. */
const xValuesOf = (lines) =>
  [...new Set(lines.flatMap(({ points }) => points.map(([x]) => x)))].sort((a, b) => a - b);

/** Return the lines to list. Faint ones are left out where they would crowd the list. */
function legendLines(lines) {
  const solid = lines.filter(({ faint }) => !faint);
  return solid.length > 1 ? solid : [...solid, ...lines.filter(({ faint }) => faint)];
}

const nearest = (items, distance) =>
  items.reduce((best, item) => (distance(item) < distance(best) ? item : best), items[0]);

/** One chart, with a cursor that follows the mouse, a finger or the arrow keys. */
class Chart {
  #container;
  #picture = el("div");
  #cursor = el("svg:g");
  #tooltip = el("div", { class: "tip", hidden: "" });
  // To a screen reader the chart is a slider along the x axis, whose value is the tooltip's text.
  #slider = el("div", { class: "probe", role: "slider", tabindex: 0 });
  #spec;
  #plot;
  #xValues = [];
  #pointedX = null;

  constructor(container) {
    const slider = this.#slider;
    slider.append(this.#picture, this.#tooltip);
    slider.onpointerdown = slider.onpointermove = ({ clientX, pointerType }) => {
      // The point that a finger chose stays after it is lifted, until the focus moves on.
      if (pointerType === "touch") slider.focus({ preventScroll: true });
      const pixel = clientX - slider.getBoundingClientRect().x;
      this.#pointAt(nearest(this.#xValues, (x) => Math.abs(this.#plot.toX(x) - pixel)));
    };
    slider.onpointerleave = ({ pointerType }) => pointerType === "touch" || this.#pointAt(null);
    slider.onpointercancel = slider.onblur = () => this.#pointAt(null);
    slider.onfocus = () => slider.matches(":focus-visible") && this.#pointAt(this.#xValues.at(-1));
    slider.onkeydown = (event) => this.#onKey(event);

    this.#container = container;
    const menu = saveMenu(() => chartFigure(this.#spec, ...SAVED_SIZE));
    container.replaceChildren(slider, menu);
    resizeObserver.observe(container);
  }

  /** Draw the chart at its container's size. A hidden chart is drawn when it appears. */
  draw(spec = this.#spec) {
    this.#spec = spec;
    const { clientWidth: width, clientHeight: height } = this.#container;
    if (!width) return;
    this.#plot = plot(spec, width, height);
    this.#xValues = xValuesOf(spec.lines);
    this.#plot.svg.append(this.#cursor);
    this.#picture.replaceChildren(this.#plot.svg);
    setAria(this.#slider, {
      label: say("Chart: {title}", spec),
      valuemin: this.#xValues[0] ?? 0,
      valuemax: this.#xValues.at(-1) ?? 0,
    });
    this.#showValues();
  }

  #onKey(event) {
    const last = this.#xValues.length - 1;
    const page = Math.ceil(this.#xValues.length / 10);
    const index = this.#xValues.indexOf(this.#currentX());
    const next = {
      ArrowLeft: index - 1,
      ArrowDown: index - 1,
      ArrowRight: index + 1,
      ArrowUp: index + 1,
      PageDown: index - page,
      PageUp: index + page,
      Home: 0,
      End: last,
    }[event.key];
    if (event.key === "Escape") this.#pointAt(null);
    if (next === undefined || event.altKey || event.metaKey) return; // Alt with ← means Back.
    event.preventDefault();
    this.#pointAt(this.#xValues[clamp(next, 0, last)]);
  }

  #pointAt(x = null) {
    if (x === this.#pointedX) return;
    this.#pointedX = x;
    this.#showValues();
    this.#spec.onPoint?.(x);
  }

  /** Return the x nearest to the one pointed at, since the data may have changed; else the last. */
  #currentX() {
    if (this.#pointedX === null) return this.#xValues.at(-1);
    return nearest(this.#xValues, (x) => Math.abs(x - this.#pointedX));
  }

  #showValues() {
    const { lines, xLabel, yLabel, xFormat, yFormat } = this.#spec;
    const { xExact = xFormat ?? compactNumber, yExact = yFormat ?? compactNumber } = this.#spec;
    const x = this.#currentX();
    const heading = x === undefined ? "" : `${xLabel}: ${xExact(x)}`;
    // Lines need not have points at the same x, so each gives its nearest and says where that is.
    const entries = legendLines(lines.filter(({ points }) => points.length)).map((line) => {
      const point = nearest(line.points, ([pointX]) => Math.abs(pointX - x));
      const place = xExact(point[0]);
      const where = place === xExact(x) ? "" : say("at {place}", { place });
      return { ...line, point, name: line.name ?? yLabel, value: yExact(point[1]), where };
    });
    const texts = entries.map(({ name, value, where }) => `${name} ${value} ${where}`.trim());
    setAria(this.#slider, { valuenow: x ?? 0, valuetext: [heading, ...texts].join("; ") });

    this.#tooltip.hidden = this.#pointedX === null || x === undefined;
    this.#cursor.replaceChildren();
    if (this.#tooltip.hidden) return;
    this.#drawCursor(x, entries);
    this.#tooltip.replaceChildren(el("strong", {}, heading), ...entries.map(tooltipRow));
    this.#placeTooltip(x, entries);
  }

  #drawCursor(x, entries) {
    const { toX, toY, top, bottom } = this.#plot;
    const dots = entries.map(({ point, series }) => {
      const centre = { cx: toX(point[0]), cy: clamp(toY(point[1]), top, bottom) };
      const style = { fill: seriesColour(series) };
      return el("svg:circle", { class: "dot", r: 4, ...centre, style });
    });
    this.#cursor.append(
      el("svg:line", { class: "cursor", x1: toX(x), x2: toX(x), y1: top, y2: bottom }),
      ...dots.reverse(), // This puts the first line's dot on top.
    );
  }

  /** Put the tooltip beside the cursor and away from the lines, or else above the chart. */
  #placeTooltip(x, entries) {
    const { toX, toY, top, bottom } = this.#plot;
    const area = this.#slider.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = this.#tooltip;
    const beside = toX(x) > area.width / 2 ? toX(x) - TOOLTIP_GAP - width : toX(x) + TOOLTIP_GAP;
    const left = clamp(beside, 0, area.width - width);
    const linesAreHigh = entries.every(({ point }) => toY(point[1]) < (top + bottom) / 2);
    const awayFromLines = linesAreHigh ? Math.max(top, bottom - height) : top;
    const y = left === beside ? awayFromLines : top - height;
    setStyle(this.#tooltip, { left: `${left}px`, top: `${Math.max(y, -area.y)}px` });
  }
}

const tooltipRow = ({ series, faint, name, value, where }) =>
  el("p", {}, swatch(series, faint), el("bdi", {}, name), el("b", {}, value), el("i", {}, where));
