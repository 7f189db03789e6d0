// A drawing is a sheet with strokes on it. A sheet is either blank or a picture (see pictures.js),
// and on a picture the only strokes are the eraser's.
import { blankContext, el, resize } from "./dom.js";

export const SHEET_WIDTH = 600;
const SHEET_HEIGHT = 400;
const MAX_CURVE_RADIUS = 8;

const uploadCanvas = el("canvas");
const strokePaths = new WeakMap();

export const blankSheet = () => ({ width: SHEET_WIDTH, height: SHEET_HEIGHT });

/** A drawing never changes. Each stroke makes a new one, and undo and redo step through those. */
export class Drawing {
  #body;

  /** Each stroke is `{ points, size, erases }`, in the sheet's units. */
  constructor(sheet = blankSheet(), strokes = []) {
    Object.assign(this, { sheet, strokes });
  }

  get isPicture() {
    return Boolean(this.sheet.image);
  }

  get isEmpty() {
    return !this.isPicture && this.strokes.length === 0;
  }

  /** Return this drawing with one more stroke. */
  with(stroke) {
    return new Drawing(this.sheet, [...this.strokes, stroke]);
  }

  /** Return this drawing with its last stroke extended by `points`. */
  continued(points) {
    const last = this.strokes.at(-1);
    const longer = { ...last, points: [...last.points, ...points] };
    return new Drawing(this.sheet, [...this.strokes.slice(0, -1), longer]);
  }

  /** The JSON to post to the server. An untouched picture goes as it came, at its full size. */
  get body() {
    if (this.#isUntouchedPicture) return this.sheet.original.body;
    if (!this.#body) {
      resize(uploadCanvas, this.sheet.width, this.sheet.height);
      this.paint(blankContext(uploadCanvas, { willReadFrequently: true }), "#000");
      this.#body = { image: uploadCanvas.toDataURL("image/png"), prepared: this.sheet.isPrepared };
    }
    return this.#body;
  }

  /** Convert a box from the pixels of `body` to fractions of the sheet. */
  relativeBox([x, y, boxWidth, boxHeight]) {
    const { width, height } = this.#isUntouchedPicture ? this.sheet.original : this.sheet;
    return [x / width, y / height, boxWidth / width, boxHeight / height];
  }

  /** Paint the drawing in the sheet's units, with ink of the given colour. */
  paint(context, colour) {
    const { image, paper, width, height } = this.sheet;
    if (image) context.drawImage(image, 0, 0, width, height);
    Object.assign(context, { strokeStyle: colour, lineCap: "round", lineJoin: "round" });
    for (const stroke of this.strokes) {
      if (!strokePaths.has(stroke)) strokePaths.set(stroke, smoothPath(stroke.points));
      context.globalCompositeOperation = stroke.erases ? "destination-out" : "source-over";
      context.lineWidth = stroke.size;
      context.stroke(strokePaths.get(stroke));
    }
    if (!paper) return;
    // The bare paper shows through wherever the eraser has been.
    context.globalCompositeOperation = "destination-over";
    context.imageSmoothingEnabled = true;
    context.drawImage(paper, 0, 0, width, height);
  }

  get #isUntouchedPicture() {
    return this.isPicture && this.strokes.length === 0;
  }
}

/** The drawing that a pad edits, with undo and redo. It fires "change" after every change. */
export class DrawingHistory extends EventTarget {
  isPenDown = false;
  #undone = [];

  /** `steps` are the drawings so far, with the current one last. */
  constructor(steps = [new Drawing()]) {
    super();
    this.steps = steps;
  }

  get drawing() {
    return this.steps.at(-1);
  }

  get canUndo() {
    return this.steps.length > 1;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  /** Make `drawing` the current one, as a step that can be undone. */
  push(drawing, { isPenDown = false } = {}) {
    this.steps.push(drawing);
    this.#undone = [];
    this.#announce(isPenDown);
  }

  /** Replace the current drawing while the pen is down, without adding a step. */
  amend(drawing) {
    this.steps[this.steps.length - 1] = drawing;
    this.#announce(true);
  }

  liftPen() {
    if (this.isPenDown) this.#announce(false);
  }

  clear() {
    if (!this.drawing.isEmpty) this.push(new Drawing());
  }

  undo() {
    if (!this.canUndo) return;
    this.#undone.push(this.steps.pop());
    this.#announce(false);
  }

  redo() {
    if (!this.canRedo) return;
    this.steps.push(this.#undone.pop());
    this.#announce(false);
  }

  #announce(isPenDown) {
    this.isPenDown = isPenDown;
    this.dispatchEvent(new Event("change"));
  }
}

/** Return the smallest [x, y, width, height] that holds all of `boxes`. */
export function boundingBox(boxes) {
  const [left, top] = [0, 1].map((axis) => Math.min(...boxes.map((box) => box[axis])));
  const [right, bottom] = [0, 1].map((axis) =>
    Math.max(...boxes.map((box) => box[axis] + box[axis + 2])),
  );
  return [left, top, right - left, bottom - top];
}

/** Join points with short curves, which stay near the points so that corners remain corners. */
function smoothPath(points) {
  const towards = ([x, y], [toX, toY]) => {
    const part = Math.min(0.5, MAX_CURVE_RADIUS / Math.hypot(toX - x, toY - y));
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
