// Small pieces that the figures are made of.
import { el, prefersStillness, setText } from "../lib/dom.js";
import { ARROWS, within } from "../lib/moving.js";
import { LANGUAGE } from "../lib/say.js";

export const div = (names, ...children) => el("div", { class: names }, ...children);
export const picture = (label) =>
  el("canvas", { class: "tile wide", role: "img", "aria-label": label });
export const captioned = (caption, ...parts) => div("panel", el("p", {}, caption), ...parts);
export const sign = (symbol) => el("span", { class: "sign" }, symbol);
export const readout = () => el("p", { class: "readout", role: "status" });

/** However large or small, with no exponent: a beginner may never have met one. */
export const inFull = (number, digits, style = "decimal") =>
  number.toLocaleString(LANGUAGE, { style, maximumSignificantDigits: digits });

/** `count` numbers, `step` apart. */
export const evenly = (first, step, count) =>
  Array.from({ length: count }, (_, at) => Number((first + at * step).toFixed(6)));

/** Powers of two. */
export const doubling = (least, most) =>
  evenly(0, 1, Math.log2(most / least) + 1).map((power) => least * 2 ** power);

/** Named numbers in a row. `show` takes their texts, in the same order. */
export function tally(...names) {
  const values = names.map(() => el("dd"));
  const pairs = names.map((name, at) => el("div", {}, el("dt", {}, name), values[at]));
  const show = (...texts) => texts.forEach((text, at) => setText(values[at], text));
  return Object.assign(el("dl", { class: "tally", "aria-live": "polite" }, pairs), { show });
}

/** Names for colours, from [class, words]. */
export const key = (...entries) =>
  div(
    "key",
    entries.map(([name, words]) => el("span", { class: name }, words)),
  );

/**
 * Lets a place on `surface` be chosen by pointer or by arrow keys. `point` gets shares of its
 * width and height, and `nudge` gets steps. A finger may still scroll the page over it.
 */
export function pointable(surface, label, { point, nudge, onHover = false }) {
  const pointAt = ({ clientX, clientY }) => {
    const { x, y, width, height } = surface.getBoundingClientRect();
    point(within((clientX - x) / width, 0, 1), within((clientY - y) / height, 0, 1));
  };
  surface.classList.add("pointable");
  for (const [name, value] of [
    ["tabindex", 0],
    ["role", "application"],
    ["aria-label", label],
  ]) {
    surface.setAttribute(name, value);
  }
  surface.addEventListener("click", pointAt);
  surface.addEventListener("pointermove", (event) => (onHover || event.buttons) && pointAt(event));
  surface.addEventListener("keydown", (event) => {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    nudge(...ARROWS[event.key]);
  });
  return surface;
}

/** Plays one thing at a time: `frame` gets the share of it that is done, and 1 at the end. */
export class Player {
  #next = null;

  play(ms, frame) {
    this.stop();
    if (prefersStillness()) return frame(1);
    const start = performance.now();
    const tick = () => {
      const done = Math.min((performance.now() - start) / ms, 1);
      frame(done);
      if (done < 1) this.#next = requestAnimationFrame(tick);
    };
    tick();
  }

  stop() {
    cancelAnimationFrame(this.#next);
  }
}
