// The small pieces that the lesson's figures are built from.
import { boxStyle, clamp, el, setStyle, setText } from "../lib/dom.js";
import { count, fixed } from "../lib/format.js";
import { makePointable } from "../lib/interaction.js";
import { LANGUAGE, say } from "../lib/say.js";
import { colour, fromPixels, paint } from "../lib/tiles.js";

export const IMAGE_SIDE = 28;
const MIN_GREY_FOR_BLACK_TEXT = 88; // At this grey level, black and white stand out equally.

export const div = (classes, ...children) => el("div", { class: classes }, ...children);
export const panel = (caption, ...children) => div("panel", el("p", {}, caption), ...children);
export const operator = (symbol) => el("span", { class: "sign" }, symbol);
export const statusLine = () => el("p", { class: "status-line", role: "status" });
export const imageCanvas = (label) =>
  el("canvas", { class: "tile wide", role: "img", "aria-label": label });
export const networkCanvas = () =>
  el("canvas", { class: "network", role: "img", "aria-label": say("The network and your digit") });
export const barList = () =>
  el("ol", { class: "bars", "aria-label": say("Probability of each digit") });

/** Return a legend, from entries of [CSS class, text]. */
export const legend = (...entries) =>
  div("key", ...entries.map(([name, text]) => el("span", { class: name }, text)));

/** Return a row of labelled numbers. Its `show` method takes their texts, in the same order. */
export function statistics(...labels) {
  const values = labels.map(() => el("dd"));
  const pairs = labels.map((label, index) => el("div", {}, el("dt", {}, label), values[index]));
  const show = (...texts) => texts.forEach((text, index) => setText(values[index], text));
  return Object.assign(el("dl", { class: "statistics", "aria-live": "polite" }, pairs), { show });
}

/** Format a number of any size without an exponent, which a beginner may never have met. */
export const withoutExponent = (number, digits, style = "decimal") =>
  number.toLocaleString(LANGUAGE, { style, maximumSignificantDigits: digits });

/** Return `length` numbers that begin at `start` and lie `step` apart. */
export const range = (length, start = 0, step = 1) =>
  Array.from({ length }, (_, index) => Number((start + index * step).toFixed(6)));

export const powersOfTwo = (min, max) =>
  range(Math.log2(max / min) + 1).map((power) => min * 2 ** power);

/** A square window that the reader moves over the digit, and a grid of the numbers under it. */
export class Magnifier {
  #figure;
  #size;
  #onMove;
  #canvas = el("canvas", { class: "tile wide" });
  #frame = div("frame");
  element = div("framed ruled", this.#canvas, this.#frame);

  constructor(figure, size, onMove) {
    this.#figure = figure;
    this.#size = size;
    this.#onMove = onMove;
    const cells = range(size ** 2).map(() => el("span"));
    this.grid = el("div", { class: "cells", style: { "--columns": size } }, cells);
    const toPixel = (fraction) => Math.round(fraction * IMAGE_SIDE - size / 2);
    makePointable(this.element, say("Your digit. Arrow keys move the window over it."), {
      onPoint: (x, y) => this.moveTo(toPixel(x), toPixel(y)),
      onArrow: (dx, dy) => this.moveTo(this.corner[0] + dx, this.corner[1] + dy),
      onHover: true,
    });
  }

  /** The [x, y] of the window's top left pixel, which is saved with the figure's settings. */
  get corner() {
    return this.#figure.settings.corner ?? [11, 11];
  }

  moveTo(x, y) {
    this.#figure.save({ corner: [x, y].map((value) => clamp(value, 0, IMAGE_SIDE - this.#size)) });
    this.#onMove();
  }

  /** Draw the digit, the window and the numbers. */
  show() {
    const { pixels } = this.#figure.digit;
    const [size, [x, y]] = [this.#size, this.corner];
    paint(this.#canvas, fromPixels(pixels));
    setStyle(this.#frame, boxStyle(...[x, y, size, size].map((length) => length / IMAGE_SIDE)));
    [...this.grid.children].forEach((cell, index) => {
      const grey = pixels[(y + Math.floor(index / size)) * IMAGE_SIDE + x + (index % size)];
      setText(cell, grey === 0 || grey === 255 ? count(grey / 255) : fixed(grey / 255, 2));
      setStyle(cell, {
        background: colour(grey >> 1),
        color: grey < MIN_GREY_FOR_BLACK_TEXT ? "#fff" : "#000",
      });
    });
  }
}
