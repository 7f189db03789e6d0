// Paints the map on a canvas: each test image in its class's colour, and the drawing among them.
import { clamp, el, sharpContext } from "../lib/dom.js";
import { sum } from "../lib/format.js";
import { Animator, interpolate } from "../lib/interaction.js";
import { say } from "../lib/say.js";

const MOVE_MS = 900;
const FOLLOW_MS = 180;
const MAX_POINTER_DISTANCE = 24; // This is in CSS pixels.
const FLAG_TEXT = say("You are here");
const FONT = `600 12px ${getComputedStyle(document.documentElement).fontFamily}`;
const BACKGROUND = "#10142a";
const COLOURS = [
  ...["#ffb23e", "#5cb0ff", "#3fd6ac", "#f78fd2", "#e9ecff"],
  ...["#a98cff", "#ff7a68", "#bde04a", "#45dcf5", "#cfa47e"],
];

export const classColour = (label) => COLOURS[label] ?? `hsl(${(label * 137.5) % 360} 75% 70%)`;

export class Scatter {
  #canvas;
  #sample = null;
  #sprites = [];
  #places = []; // Each image's [x, y] as it is drawn now, from -1 to 1.
  #drawing = null;
  #lag = [0, 0]; // While the drawing's marker glides, it is this far from its place.
  #highlighted = null;
  #imageAnimator = new Animator();
  #markerAnimator = new Animator();

  constructor(canvas) {
    this.#canvas = canvas;
    new ResizeObserver(() => this.#paint()).observe(canvas);
  }

  /** Show the sample's images at `places`. If they are on the map already, they glide there. */
  show({ sample, size }, places) {
    const isSame = sample.pixels === this.#sample?.pixels;
    if (!isSame) {
      const { images, labels } = sample;
      this.#sprites = images.map((pixels, index) =>
        tintedImage(pixels, size, classColour(labels[index])),
      );
      this.#sample = sample;
    }
    const from = isSame ? this.#places : places;
    this.#imageAnimator.play(MOVE_MS, (progress) => {
      const eased = progress ** 2 * (3 - 2 * progress);
      this.#places = places.map((place, index) => interpolate(from[index], place, eased));
      this.#paint();
    });
  }

  /** Mark the drawing, from its `neighbours` in a `sample` and their `pulls`. Null removes it. */
  showDrawing(drawing) {
    const before = this.#markerPlace();
    [this.#drawing, this.#lag] = [drawing, [0, 0]];
    const after = this.#markerPlace();
    const lag = before && after ? before.map((start, axis) => start - after[axis]) : [0, 0];
    this.#markerAnimator.play(FOLLOW_MS, (progress) => {
      this.#lag = interpolate(lag, [0, 0], progress);
      this.#paint();
    });
  }

  highlight(index) {
    this.#highlighted = index;
    this.#paint();
  }

  /** Return an image's [x, y] on the canvas. */
  positionOf(index) {
    return this.#toCanvas(this.#places[index]);
  }

  /** Return the index of the image near a point, given in fractions of the canvas, or null. */
  imageAt(xFraction, yFraction) {
    const [x, y] = [xFraction * this.#canvas.clientWidth, yFraction * this.#canvas.clientHeight];
    return this.#closest(
      ([imageX, imageY]) => Math.hypot(imageX - x, imageY - y),
      MAX_POINTER_DISTANCE,
    );
  }

  /** Return the index of the next image in a direction. Without an `index`, start in the middle. */
  imageBeside(index, right, down) {
    const [x, y] = this.#toCanvas(this.#places[index] ?? [0, 0]);
    const distance = ([imageX, imageY]) => {
      const ahead = (imageX - x) * right + (imageY - y) * down;
      return ahead > 0
        ? ahead + 2 * Math.abs((imageX - x) * down + (imageY - y) * right)
        : Infinity;
    };
    return this.#closest(distance, Infinity) ?? index;
  }

  #closest(distance, limit) {
    const distances = this.#places.map((place) => distance(this.#toCanvas(place)));
    const smallest = Math.min(...distances);
    return smallest < limit ? distances.indexOf(smallest) : null;
  }

  #toCanvas([x, y]) {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const margin = Math.min(width, height) / 13;
    return [width / 2 + x * (width / 2 - margin), height / 2 - y * (height / 2 - margin)];
  }

  #markerPlace() {
    if (!this.#drawing || this.#drawing.sample.pixels !== this.#sample?.pixels) return null;
    const { neighbours, pulls } = this.#drawing;
    const weightedMean = (axis) =>
      sum(neighbours.map((index, n) => pulls[n] * this.#places[index][axis]));
    return this.#lag.map((lag, axis) => weightedMean(axis) + lag);
  }

  #paint() {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    if (!width) return;
    const context = sharpContext(this.#canvas);
    const side = Math.min(
      Math.max(0.8 * Math.sqrt((width * height) / this.#places.length), 13),
      44,
    );
    const drawImage = (index, size) => {
      const [image, [x, y]] = [this.#sprites[index], this.positionOf(index)];
      const zoom = size / Math.max(image.width, image.height);
      const [across, down] = [zoom * image.width, zoom * image.height];
      context.drawImage(image, x - across / 2, y - down / 2, across, down);
    };
    const drawDisc = ([x, y], radius, fillStyle, strokeStyle, lineWidth) => {
      Object.assign(context, { fillStyle, strokeStyle, lineWidth });
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fill();
      context.stroke();
    };
    this.#places.forEach((_, index) => drawImage(index, side));

    const marker = this.#markerPlace();
    if (marker) {
      const centre = this.#toCanvas(marker);
      for (const index of this.#drawing.neighbours) {
        Object.assign(context, { strokeStyle: "#ffffffb0", lineWidth: 1.2 });
        context.stroke(new Path2D(`M${centre}L${this.positionOf(index)}`));
        drawDisc(this.positionOf(index), 0.55 * side, BACKGROUND, "#ffffffb0", 1.2);
        drawImage(index, side);
      }
      drawDisc(centre, 0.2 * side + 4, "#fff", BACKGROUND, 3);
      paintFlag(context, centre, width);
    }
    if (this.#places[this.#highlighted]) {
      const colour = classColour(this.#sample.labels[this.#highlighted]);
      drawDisc(this.positionOf(this.#highlighted), 24, BACKGROUND, colour, 2);
      drawImage(this.#highlighted, 42);
    }
  }
}

/** Paint the label of the drawing's marker: above it or, near the top of the map, below it. */
function paintFlag(context, [x, y], canvasWidth) {
  Object.assign(context, { font: FONT, textAlign: "center", textBaseline: "middle" });
  const width = context.measureText(FLAG_TEXT).width + 18;
  const [middle, side] = [clamp(x, width / 2, canvasWidth - width / 2), y > 50 ? -1 : 1];
  context.fillStyle = "#fff";
  context.fill(new Path2D(`M${x} ${y + 9 * side}l-5 ${12 * side}h10z`));
  context.beginPath();
  context.roundRect(middle - width / 2, y + 30 * side - 11, width, 22, 8);
  context.fill();
  context.fillStyle = BACKGROUND;
  context.fillText(FLAG_TEXT, middle, y + 30 * side + 1);
}

/** Return a canvas with the image's ink in one colour, on a transparent background. */
function tintedImage(pixels, [height, width], colour) {
  const canvas = el("canvas", { width, height });
  const [context, image] = [canvas.getContext("2d"), new ImageData(width, height)];
  pixels.forEach((grey, index) => (image.data[4 * index + 3] = grey));
  context.putImageData(image, 0, 0);
  Object.assign(context, { globalCompositeOperation: "source-in", fillStyle: colour });
  context.fillRect(0, 0, width, height);
  return canvas;
}

/** Return the map as an SVG picture of dots, to save as a file. */
export function mapPicture(places, labels) {
  const [width, height] = [640, 480];
  return el(
    "svg:svg",
    { width, height },
    el("svg:rect", { width, height, rx: 12, style: { fill: BACKGROUND } }),
    places.map(([x, y], index) =>
      dot(labels[index], { cx: (width * (1 + 0.94 * x)) / 2, cy: (height * (1 - 0.92 * y)) / 2 }),
    ),
  );
}

export const dot = (label, attributes) =>
  el("svg:circle", {
    r: 4,
    style: { fill: classColour(label), stroke: BACKGROUND },
    ...attributes,
  });
