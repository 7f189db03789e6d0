// A square window on the digit that can be moved about, and the numbers that lie under it.
import { box, el, setStyle, setText } from "../lib/dom.js";
import { within } from "../lib/moving.js";
import { say } from "../lib/say.js";
import { colour, fromPixels, paint } from "../lib/tiles.js";
import { div, evenly, pointable } from "./parts.js";

export const SIDE = 28;
const DARK_TEXT_FROM = 88; // of 255: there black and white stand out equally

export class Lens {
  /** The window's top left pixel. */
  x = 11;
  y = 11;
  #size;
  #onMove;
  #canvas = el("canvas", { class: "tile wide" });
  #frame = div("frame");
  node = div("framed ruled", this.#canvas, this.#frame);
  numbers;

  constructor(size, onMove) {
    [this.#size, this.#onMove] = [size, onMove];
    const cells = evenly(0, 1, size ** 2).map(() => el("span"));
    this.numbers = el("div", { class: "cells", style: { "--columns": size } }, cells);
    pointable(this.node, say("Your digit. Arrow keys move the window over it."), {
      point: (...shares) => this.moveTo(...shares.map((at) => Math.round(at * SIDE - size / 2))),
      nudge: (across, down) => this.moveTo(this.x + across, this.y + down),
      onHover: true,
    });
  }

  moveTo(...corner) {
    [this.x, this.y] = corner.map((at) => within(at, 0, SIDE - this.#size));
    this.#onMove();
  }

  /** `format` turns a pixel, from 0 to 255, into the text of its cell. */
  show(pixels, format) {
    const size = this.#size;
    paint(this.#canvas, fromPixels(pixels));
    setStyle(this.#frame, box(this.x / SIDE, this.y / SIDE, size / SIDE, size / SIDE));
    [...this.numbers.children].forEach((cell, at) => {
      const pixel = pixels[(this.y + Math.floor(at / size)) * SIDE + this.x + (at % size)];
      setText(cell, format(pixel));
      setStyle(cell, {
        background: colour(pixel >> 1),
        color: pixel < DARK_TEXT_FROM ? "#fff" : "#000",
      });
    });
  }
}
