// The map on a canvas: each test image in its class's colour, and the drawing among them.
import { Player } from "../learn/parts.js";
import { el, sharpContext } from "../lib/dom.js";
import { sum } from "../lib/format.js";
import { within } from "../lib/moving.js";
import { say } from "../lib/say.js";

const MOVE_MS = 900;
const FOLLOW_MS = 180;
const REACH = 24; // of the pointer, in pixels
const YOURS = say("You are here");
const FONT = `600 12px ${getComputedStyle(document.documentElement).fontFamily}`;
const GROUND = "#10142a";
const COLOURS = [
  ...["#ffb23e", "#5cb0ff", "#3fd6ac", "#f78fd2", "#e9ecff"],
  ...["#a98cff", "#ff7a68", "#bde04a", "#45dcf5", "#cfa47e"],
];

export const classColour = (label) => COLOURS[label] ?? `hsl(${(label * 137.5) % 360} 75% 70%)`;

const between = (from, to, part) => from.map((start, axis) => start + part * (to[axis] - start));

export class Scatter {
  #canvas;
  #sample = null;
  #glyphs = [];
  #places = []; // from -1 to 1, as they are drawn now
  #yours = null;
  #lag = [0, 0]; // how far the drawing's mark is behind its place
  #pointed = null;
  #moving = new Player();
  #following = new Player();

  constructor(canvas) {
    this.#canvas = canvas;
    new ResizeObserver(() => this.#paint()).observe(canvas);
  }

  /** The same images glide to their new places. */
  show({ sample, size }, places) {
    const isSame = sample.pixels === this.#sample?.pixels;
    if (!isSame) {
      const { images, labels } = sample;
      this.#glyphs = images.map((pixels, at) => glyph(pixels, size, classColour(labels[at])));
      this.#sample = sample;
    }
    const from = isSame ? this.#places : places;
    this.#moving.play(MOVE_MS, (done) => {
      const eased = done * done * (3 - 2 * done);
      this.#places = places.map((place, at) => between(from[at], place, eased));
      this.#paint();
    });
  }

  /** `yours` is the drawing's `neighbours` in a `sample` and their `pulls`, or null. */
  follow(yours) {
    const before = this.#markPlace();
    [this.#yours, this.#lag] = [yours, [0, 0]];
    const after = this.#markPlace();
    const lag = before && after ? before.map((start, axis) => start - after[axis]) : [0, 0];
    this.#following.play(FOLLOW_MS, (done) => {
      this.#lag = between(lag, [0, 0], done);
      this.#paint();
    });
  }

  point(index) {
    this.#pointed = index;
    this.#paint();
  }

  /** Where an image is on the canvas. */
  whereIs(index) {
    return this.#onCanvas(this.#places[index]);
  }

  /** The image at these shares of the canvas's width and height, if one is within reach. */
  imageAt(across, down) {
    const [x, y] = [across * this.#canvas.clientWidth, down * this.#canvas.clientHeight];
    return this.#cheapest(([atX, atY]) => Math.hypot(atX - x, atY - y), REACH);
  }

  /** The next image in a direction. From none, it is the one in the middle. */
  imageBeside(index, right, down) {
    const [x, y] = this.#onCanvas(this.#places[index] ?? [0, 0]);
    const cost = ([atX, atY]) => {
      const ahead = (atX - x) * right + (atY - y) * down;
      return ahead > 0 ? ahead + 2 * Math.abs((atX - x) * down + (atY - y) * right) : Infinity;
    };
    return this.#cheapest(cost, Infinity) ?? index;
  }

  #cheapest(cost, limit) {
    const costs = this.#places.map((place) => cost(this.#onCanvas(place)));
    const least = Math.min(...costs);
    return least < limit ? costs.indexOf(least) : null;
  }

  #onCanvas([x, y]) {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const margin = Math.min(width, height) / 18;
    return [width / 2 + x * (width / 2 - margin), height / 2 - y * (height / 2 - margin)];
  }

  #markPlace() {
    if (!this.#yours || this.#yours.sample.pixels !== this.#sample?.pixels) return null;
    const { neighbours, pulls } = this.#yours;
    const along = (axis) => sum(neighbours.map((at, n) => pulls[n] * this.#places[at][axis]));
    return this.#lag.map((lag, axis) => along(axis) + lag);
  }

  #paint() {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    if (!width) return;
    const context = sharpContext(this.#canvas);
    const side = Math.min(
      Math.max(0.8 * Math.sqrt((width * height) / this.#places.length), 13),
      44,
    );
    const stamp = (index, size) => {
      const [image, [x, y]] = [this.#glyphs[index], this.whereIs(index)];
      const zoom = size / Math.max(image.width, image.height);
      const [across, down] = [zoom * image.width, zoom * image.height];
      context.drawImage(image, x - across / 2, y - down / 2, across, down);
    };
    const disc = ([x, y], radius, fillStyle, strokeStyle, lineWidth) => {
      Object.assign(context, { fillStyle, strokeStyle, lineWidth });
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fill();
      context.stroke();
    };
    this.#places.forEach((_, index) => stamp(index, side));

    const mark = this.#markPlace();
    if (mark) {
      const centre = this.#onCanvas(mark);
      for (const index of this.#yours.neighbours) {
        Object.assign(context, { strokeStyle: "#ffffffb0", lineWidth: 1.2 });
        context.stroke(new Path2D(`M${centre}L${this.whereIs(index)}`));
        disc(this.whereIs(index), 0.55 * side, GROUND, "#ffffffb0", 1.2);
        stamp(index, side);
      }
      disc(centre, 0.2 * side + 4, "#fff", GROUND, 3);
      paintFlag(context, centre, width);
    }
    if (this.#places[this.#pointed]) {
      const colour = classColour(this.#sample.labels[this.#pointed]);
      disc(this.whereIs(this.#pointed), 24, GROUND, colour, 2);
      stamp(this.#pointed, 42);
    }
  }
}

/** Names the drawing's mark. It points down at it or, near the top, up. */
function paintFlag(context, [x, y], room) {
  Object.assign(context, { font: FONT, textAlign: "center", textBaseline: "middle" });
  const width = context.measureText(YOURS).width + 18;
  const [middle, side] = [within(x, width / 2, room - width / 2), y > 50 ? -1 : 1];
  context.fillStyle = "#fff";
  context.fill(new Path2D(`M${x} ${y + 9 * side}l-5 ${12 * side}h10z`));
  context.beginPath();
  context.roundRect(middle - width / 2, y + 30 * side - 11, width, 22, 8);
  context.fill();
  context.fillStyle = GROUND;
  context.fillText(YOURS, middle, y + 30 * side + 1);
}

/** An image whose ink has this colour, on nothing. */
function glyph(pixels, [height, width], colour) {
  const canvas = el("canvas", { width, height });
  const [context, image] = [canvas.getContext("2d"), new ImageData(width, height)];
  pixels.forEach((grey, at) => (image.data[4 * at + 3] = grey));
  context.putImageData(image, 0, 0);
  Object.assign(context, { globalCompositeOperation: "source-in", fillStyle: colour });
  context.fillRect(0, 0, width, height);
  return canvas;
}

/** The map as dots, for a file. */
export function mapPicture(places, labels) {
  const [width, height] = [640, 480];
  return el(
    "svg:svg",
    { width, height },
    el("svg:rect", { width, height, rx: 12, style: { fill: GROUND } }),
    places.map(([x, y], at) =>
      dot(labels[at], { cx: (width * (1 + 0.94 * x)) / 2, cy: (height * (1 - 0.92 * y)) / 2 }),
    ),
  );
}

export const dot = (label, attributes) =>
  el("svg:circle", { r: 4, style: { fill: classColour(label), stroke: GROUND }, ...attributes });
