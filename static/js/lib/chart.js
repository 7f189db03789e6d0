// A line chart on the page: it follows its holder's size, tells its values, and can be saved.
import { saveMenu } from "./saving.js";
import { plot, sampleOf } from "./plot.js";
import { Probe, stopsOf, worthNaming } from "./probe.js";

export { swatch } from "./plot.js";

const SAVED_SIZE = [640, 340];

const charts = new WeakMap();
const resizing = new ResizeObserver((changes) => changes.forEach(({ target }) => draw(target)));

/**
 * `lines` are { points: [[x, y], ...], series, name, faint }, with x ascending. The options:
 *
 *   title, note       head a saved file
 *   xLabel, yLabel    name the axes
 *   xRange, yRange    [least, most]. They are from 0 to the largest value, unless given.
 *   xScale, xTicks    such as Math.log2, and [[x, words], ...]
 *   xFormat, yFormat  write the ticks
 *   xExact, yExact    write the values under the pointer, where the ticks' form is too rough
 *   mark              [x, y] of a point to single out
 *   onPoint           hears the x that is pointed at, and null when none is
 */
export function chart(holder, lines, options) {
  if (!charts.has(holder)) {
    const probe = new Probe();
    const menu = saveMenu(() => chartFigure(charts.get(holder).subject, ...SAVED_SIZE));
    holder.replaceChildren(probe.node, menu);
    charts.set(holder, { probe });
    resizing.observe(holder);
  }
  charts.get(holder).subject = { lines, ...options };
  draw(holder);
  return holder;
}

function draw(holder) {
  const { probe, subject } = charts.get(holder);
  const { clientWidth: width, clientHeight: height } = holder;
  if (width) probe.show(subject, plot(subject, width, height));
}

/** A chart as a figure that stands alone: what `saveMenu` wants. */
export function chartFigure(subject, width, height) {
  const { title, note, lines, xLabel, yLabel } = subject;
  const named = worthNaming(lines).filter(({ name }) => name);
  const headings = lines.map(({ name }) => (name ? `${name} (${yLabel})` : yLabel));
  const columns = lines.map(({ points }) => new Map(points));
  return {
    title,
    note,
    picture: plot(subject, width, height, { namesY: true }).svg,
    legend: named.map((line) => ({ name: line.name, sample: sampleOf(line) })),
    rows: [
      [xLabel, ...headings],
      ...stopsOf(lines).map((x) => [x, ...columns.map((column) => column.get(x) ?? null)]),
    ],
  };
}
