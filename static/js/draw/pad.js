// A drawing surface. It keeps strokes in its own units, so they survive any resize or zoom.
import { sharpContext } from "../lib/dom.js";

const ERASER_FACTOR = 2;

export class Pad {
  penSize = 16;
  erasing = false;
  #history = []; // strokes, pictures and clearings, oldest first
  #pointer = null;
  #hasRawUpdates = false;
  #frame = null;
  #export = document.createElement("canvas");

  constructor(canvas, width, height, onChange) {
    Object.assign(this, { canvas, width, height, onChange });
    Object.assign(this.#export, { width, height });
    canvas.addEventListener("pointerdown", (event) => this.#down(event));
    // Raw updates come at once. Plain moves wait for the next frame, and are all that some have.
    for (const move of ["pointerrawupdate", "pointermove"]) {
      canvas.addEventListener(move, (event) => this.#move(event));
    }
    for (const end of ["pointerup", "pointercancel", "lostpointercapture"]) {
      canvas.addEventListener(end, (event) => this.#up(event));
    }
    new ResizeObserver(() => this.#paint()).observe(canvas);
    for (const change of ["resize", "themechange"]) addEventListener(change, () => this.#paint());
  }

  get isDrawing() {
    return this.#pointer !== null;
  }

  get isEmpty() {
    return !this.picture && this.#strokes.length === 0;
  }

  /** The picture on show. Drawing on top of it starts afresh. */
  get picture() {
    return this.#history.at(-1)?.picture;
  }

  get #strokes() {
    return this.#history.slice(this.#history.findLastIndex((step) => !step.points) + 1);
  }

  /** What to send to the server. A picture goes as it came, at its full size. */
  body() {
    if (this.picture) return this.picture.body;
    const context = this.#export.getContext("2d", { willReadFrequently: true });
    context.reset();
    this.#paintStrokes(context, "#000");
    return { image: this.#export.toDataURL("image/png") };
  }

  /** A box in the pixels that the server saw, as shares of the pad. */
  share([x, y, width, height]) {
    const { left, top, scale } = this.#placing();
    const [across, down] = [scale / this.width, scale / this.height];
    return [
      left / this.width + x * across,
      top / this.height + y * down,
      width * across,
      height * down,
    ];
  }

  /** `picture` has the `body` to send, and an `image` unless the browser cannot show it. */
  show(picture) {
    this.#record({ picture });
  }

  clear() {
    if (!this.isEmpty) this.#record({});
  }

  undo() {
    this.#pointer = null;
    this.#history.pop();
    this.#changed();
  }

  startStroke(point, { size = this.penSize, erases = false } = {}) {
    this.#history.push({ points: [point], size: erases ? ERASER_FACTOR * size : size, erases });
    this.#changed();
  }

  extendStroke(points) {
    const stroke = this.#history.at(-1);
    stroke.points.push(...points);
    stroke.path = null;
    this.#changed();
  }

  #record(step) {
    this.#pointer = null;
    this.#history.push(step);
    this.#changed();
  }

  #down(event) {
    const isStylusEraser = event.button === 5;
    if (this.isDrawing || (event.button !== 0 && !isStylusEraser)) return;
    event.preventDefault();
    this.canvas.setPointerCapture(event.pointerId);
    this.#pointer = event.pointerId;
    this.#hasRawUpdates = false;
    this.startStroke(this.#point(event), { erases: this.erasing || isStylusEraser });
  }

  #move(event) {
    if (event.pointerId !== this.#pointer) return;
    if (event.type === "pointerrawupdate") this.#hasRawUpdates = true;
    else if (this.#hasRawUpdates) return;
    const moves = event.getCoalescedEvents?.() ?? [];
    this.extendStroke((moves.length ? moves : [event]).map((move) => this.#point(move)));
  }

  #up(event) {
    if (event.pointerId !== this.#pointer) return;
    this.#pointer = null;
    this.onChange();
  }

  #point({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return [((clientX - left) * this.width) / width, ((clientY - top) * this.height) / height];
  }

  #changed() {
    this.onChange();
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#paint());
  }

  #placing() {
    const image = this.picture?.image;
    if (!image) return { left: 0, top: 0, scale: 1 };
    const scale = Math.min(this.width / image.width, this.height / image.height);
    const [width, height] = [scale * image.width, scale * image.height];
    return { left: (this.width - width) / 2, top: (this.height - height) / 2, scale };
  }

  #paint() {
    const { canvas } = this;
    const context = sharpContext(canvas);
    context.setTransform(canvas.width / this.width, 0, 0, canvas.height / this.height, 0, 0);
    this.#paintStrokes(context, getComputedStyle(canvas).color);
    const image = this.picture?.image;
    if (!image) return;
    const { left, top, scale } = this.#placing();
    const place = [left, top, scale * image.width, scale * image.height];
    context.fillStyle = "#9aa0b4"; // Shows black ink and white ink alike, if the rest is transparent.
    context.fillRect(...place);
    context.imageSmoothingEnabled = scale < 4;
    context.drawImage(image, ...place);
  }

  #paintStrokes(context, colour) {
    Object.assign(context, { strokeStyle: colour, lineCap: "round", lineJoin: "round" });
    for (const stroke of this.#strokes) {
      context.globalCompositeOperation = stroke.erases ? "destination-out" : "source-over";
      context.lineWidth = stroke.size;
      context.stroke((stroke.path ??= smoothPath(stroke.points)));
    }
  }
}

/** Curves from midpoint to midpoint. They keep near the points, so that corners stay corners. */
function smoothPath(points) {
  const REACH = 8;
  const towards = ([x, y], [toX, toY]) => {
    const part = Math.min(0.5, REACH / Math.hypot(toX - x, toY - y));
    return [x + part * (toX - x), y + part * (toY - y)];
  };
  const path = new Path2D();
  path.moveTo(points[0][0] - 0.01, points[0][1]); // A tap is a very short line, and so a dot.
  for (let index = 1; index < points.length - 1; index++) {
    const point = points[index];
    path.lineTo(...towards(point, points[index - 1]));
    path.quadraticCurveTo(...point, ...towards(point, points[index + 1]));
  }
  path.lineTo(...points.at(-1));
  return path;
}
