// What lies on the pad: strokes, or a picture with the parts that were rubbed out of it.
// A Drawing never changes. Each stroke makes a new one, which is what undo and redo step through.
import { blankContext, el, resize } from "./dom.js";

const forServer = el("canvas");

export class Drawing {
  #body;

  /** Strokes are in the `sheet`'s units. A sheet is `{ width, height }`, or one of pictures.js. */
  constructor(sheet, strokes = []) {
    Object.assign(this, { sheet, strokes });
  }

  get isPicture() {
    return Boolean(this.sheet.image);
  }

  get isEmpty() {
    return !this.isPicture && this.strokes.length === 0;
  }

  /** `stroke` is `{ points, size, erases }`. */
  with(stroke) {
    return new Drawing(this.sheet, [...this.strokes, stroke]);
  }

  continued(points) {
    const last = this.strokes.at(-1);
    const longer = { ...last, points: [...last.points, ...points] };
    return new Drawing(this.sheet, [...this.strokes.slice(0, -1), longer]);
  }

  /** What to send to the server. An untouched picture goes as it came, at its full size. */
  get body() {
    if (this.#isOriginal) return this.sheet.original.body;
    if (!this.#body) {
      resize(forServer, this.sheet.width, this.sheet.height);
      this.paint(blankContext(forServer, { willReadFrequently: true }), "#000");
      this.#body = { image: forServer.toDataURL("image/png"), prepared: this.sheet.isPrepared };
    }
    return this.#body;
  }

  /** A box in the pixels of `body`, as shares of the sheet. */
  onSheet([x, y, across, down]) {
    const { width, height } = this.#isOriginal ? this.sheet.original : this.sheet;
    return [x / width, y / height, across / width, down / height];
  }

  paint(context, colour) {
    const { image, paper, width, height } = this.sheet;
    if (image) context.drawImage(image, 0, 0, width, height);
    Object.assign(context, { strokeStyle: colour, lineCap: "round", lineJoin: "round" });
    for (const stroke of this.strokes) {
      context.globalCompositeOperation = stroke.erases ? "destination-out" : "source-over";
      context.lineWidth = stroke.size;
      context.stroke(pathOf(stroke));
    }
    if (!paper) return;
    context.globalCompositeOperation = "destination-over";
    context.imageSmoothingEnabled = true;
    context.drawImage(paper, 0, 0, width, height);
  }

  get #isOriginal() {
    return this.isPicture && this.strokes.length === 0;
  }
}

/** The smallest [x, y, width, height] that holds all of these. */
export function around(boxes) {
  const [left, top] = [0, 1].map((axis) => Math.min(...boxes.map((box) => box[axis])));
  const [right, bottom] = [0, 1].map((axis) =>
    Math.max(...boxes.map((box) => box[axis] + box[axis + 2])),
  );
  return [left, top, right - left, bottom - top];
}

const paths = new WeakMap();
function pathOf(stroke) {
  if (!paths.has(stroke)) paths.set(stroke, smoothPath(stroke.points));
  return paths.get(stroke);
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
