// A chart's values under the mouse, under a finger, or where the arrow keys have gone.
import { el, setAria, setStyle } from "./dom.js";
import { inBrief } from "./format.js";
import { within } from "./moving.js";
import { say } from "./say.js";
import { seriesColour, swatch } from "./plot.js";

const GAP = 12; // between the pointed place and its values, in pixels

/** Every x that some line has a point at. */
export const stopsOf = (lines) =>
  [...new Set(lines.flatMap(({ points }) => points.map(([x]) => x)))].sort((a, b) => a - b);

/** Among several lines, the faint ones behind them would only crowd a list. */
export function worthNaming(lines) {
  const strong = lines.filter(({ faint }) => !faint);
  return strong.length > 1 ? strong : [...strong, ...lines.filter(({ faint }) => faint)];
}

const nearest = (items, distance) =>
  items.reduce((best, item) => (distance(item) < distance(best) ? item : best), items[0]);

export class Probe {
  #tip = el("div", { class: "tip", hidden: "" });
  #cursor = el("svg:g");
  #picture = el("div");
  #subject;
  #drawn;
  #stops;
  #x = null;
  // To a screen reader it is a slider along the x axis, whose value is all that the tip says.
  node = el("div", { class: "probe", role: "slider", tabindex: 0 }, this.#picture, this.#tip);

  constructor() {
    const { node } = this;
    node.onpointerdown = node.onpointermove = ({ clientX, pointerType }) => {
      // What a finger chose stays when it is lifted, until the focus goes elsewhere.
      if (pointerType === "touch") node.focus({ preventScroll: true });
      const place = clientX - node.getBoundingClientRect().x;
      this.#pointAt(nearest(this.#stops, (x) => Math.abs(this.#drawn.toX(x) - place)));
    };
    node.onpointerleave = ({ pointerType }) => pointerType === "touch" || this.#pointAt(null);
    node.onpointercancel = node.onblur = () => this.#pointAt(null);
    node.onfocus = () => node.matches(":focus-visible") && this.#pointAt(this.#stops.at(-1));
    node.onkeydown = (event) => this.#press(event);
  }

  /** `drawn` is what `plot` made of `subject`. */
  show(subject, drawn) {
    [this.#subject, this.#drawn, this.#stops] = [subject, drawn, stopsOf(subject.lines)];
    drawn.svg.append(this.#cursor);
    this.#picture.replaceChildren(drawn.svg);
    setAria(this.node, {
      label: say("Chart: {title}", subject),
      valuemin: this.#stops[0] ?? 0,
      valuemax: this.#stops.at(-1) ?? 0,
    });
    this.#tell();
  }

  #press(event) {
    const stops = this.#stops;
    const [end, leap] = [stops.length - 1, Math.ceil(stops.length / 10)];
    const at = stops.indexOf(this.#stop());
    const next = {
      ...{ ArrowLeft: at - 1, ArrowDown: at - 1, ArrowRight: at + 1, ArrowUp: at + 1 },
      ...{ PageDown: at - leap, PageUp: at + leap, Home: 0, End: end },
    }[event.key];
    if (event.key === "Escape") this.#pointAt(null);
    if (next === undefined || event.altKey || event.metaKey) return; // Alt and ← is Back.
    event.preventDefault();
    this.#pointAt(stops[within(next, 0, end)]);
  }

  #pointAt(x = null) {
    if (x === this.#x) return;
    this.#x = x;
    this.#tell();
    this.#subject.onPoint?.(x);
  }

  /** The points may have changed since one was chosen. With none chosen, it is the last. */
  #stop() {
    if (this.#x === null) return this.#stops.at(-1);
    return nearest(this.#stops, (x) => Math.abs(x - this.#x));
  }

  #tell() {
    const { lines, xLabel, yLabel, xFormat, yFormat } = this.#subject;
    const { xExact = xFormat ?? inBrief, yExact = yFormat ?? inBrief } = this.#subject;
    const x = this.#stop();
    const heading = x === undefined ? "" : `${xLabel}: ${xExact(x)}`;
    // Lines need not share their x: each tells its own nearest point, and where that is.
    const found = worthNaming(lines.filter(({ points }) => points.length)).map((line) => {
      const point = nearest(line.points, ([other]) => Math.abs(other - x));
      const place = xExact(point[0]);
      const where = place === xExact(x) ? "" : say("at {place}", { place });
      return { ...line, point, words: [line.name ?? yLabel, yExact(point[1]), where] };
    });
    const told = [heading, ...found.map(({ words }) => words.join(" ").trim())];
    setAria(this.node, { valuenow: x ?? 0, valuetext: told.join("; ") });

    this.#tip.hidden = this.#x === null || x === undefined;
    this.#cursor.replaceChildren();
    if (!this.#tip.hidden) this.#showTip(x, heading, found);
  }

  #showTip(x, heading, found) {
    const { toX, toY, top, bottom } = this.#drawn;
    const dot = ({ point, series }) => {
      const [cx, cy] = [toX(point[0]), within(toY(point[1]), top, bottom)];
      return el("svg:circle", {
        class: "dot",
        cx,
        cy,
        r: 4,
        style: { fill: seriesColour(series) },
      });
    };
    this.#cursor.append(
      el("svg:line", { class: "cursor", x1: toX(x), x2: toX(x), y1: top, y2: bottom }),
      ...found.map(dot).reverse(), // The first is on top.
    );
    const entry = ({ series, faint, words: [name, value, where] }) =>
      el(
        "p",
        {},
        swatch(series, faint),
        el("bdi", {}, name),
        el("b", {}, value),
        el("i", {}, where),
      );
    this.#tip.replaceChildren(el("strong", {}, heading), ...found.map(entry));

    // Beside the cursor, on the side with more room. Where neither has enough, above the chart.
    const { width: room, y: fromTop } = this.node.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = this.#tip;
    const beside = toX(x) > room / 2 ? toX(x) - GAP - width : toX(x) + GAP;
    const left = within(beside, 0, room - width);
    const areHigh = found.every(({ point }) => toY(point[1]) < (top + bottom) / 2);
    const clearOfLines = areHigh ? Math.max(top, bottom - height) : top;
    const down = left === beside ? clearOfLines : top - height;
    setStyle(this.#tip, { left: `${left}px`, top: `${Math.max(down, -fromTop)}px` });
  }
}
