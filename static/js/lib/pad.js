// A drawing surface. It keeps strokes in its sheet's units, so they survive any resize or zoom.
import { setStyle, sharpContext } from "./dom.js";
import { Drawing } from "./drawing.js";

const ERASER_FACTOR = 2;
const TAP_REACH = 5; // CSS pixels. A press that goes further is a stroke.
const STYLUS_ERASER = 5; // its `button`
const WHOLE = [0, 0, 1, 1];

export class Pad {
  penSize = 16;
  erasing = false;
  #history;
  #undone = [];
  #press = null; // { start: the pointerdown event, isStroke, hasRawUpdates }
  #frame = WHOLE;
  #nextPaint = null;

  /** The canvas's parent takes the presses, so that a stroke may start on a tag that lies in it. */
  constructor(canvas, width, height, onChange) {
    Object.assign(this, { canvas, width, height, onChange });
    this.#history = [new Drawing({ width, height })];
    canvas.parentElement.addEventListener("pointerdown", (event) => this.#down(event));
    // Raw updates come at once. Plain moves wait for the next frame, and are all that some have.
    for (const move of ["pointerrawupdate", "pointermove"]) {
      canvas.parentElement.addEventListener(move, (event) => this.#move(event));
    }
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, (event) => this.#up(event));
    }
    canvas.addEventListener("lostpointercapture", (event) => this.#up(event));
    new ResizeObserver(() => this.#paint()).observe(canvas);
    for (const change of ["resize", "themechange"]) addEventListener(change, () => this.#paint());
  }

  get drawing() {
    return this.#history.at(-1);
  }

  get isDrawing() {
    return Boolean(this.#press?.isStroke);
  }

  get isEmpty() {
    return this.drawing.isEmpty;
  }

  get canUndo() {
    return this.#history.length > 1;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  body() {
    return this.drawing.body;
  }

  /** Lays a new sheet on the pad. */
  show(sheet, strokes = []) {
    this.#press = null;
    this.#record(new Drawing(sheet, strokes));
  }

  clear() {
    if (!this.isEmpty) this.show(this.#blankSheet());
  }

  undo() {
    if (this.canUndo) this.#step(this.#history, this.#undone);
  }

  redo() {
    if (this.canRedo) this.#step(this.#undone, this.#history);
  }

  /** Fills the canvas with a part of a picture: [x, y, width, height], as shares of it. */
  zoomTo(frame) {
    this.#frame = frame ?? WHOLE;
    this.#paintSoon();
  }

  startStroke(point, size) {
    this.#record(this.drawing.with({ points: [point], size }));
  }

  extendStroke(points) {
    this.#history.push(this.#history.pop().continued(points));
    this.#changed();
  }

  #blankSheet() {
    return { width: this.width, height: this.height };
  }

  #record(drawing) {
    this.#history.push(drawing);
    this.#undone = [];
    this.#changed();
  }

  #step(from, to) {
    this.#press = null;
    to.push(from.pop());
    this.#changed();
  }

  #down(event) {
    if (this.isDrawing) return; // a second finger, or a palm beside the stylus
    if (event.button !== 0 && event.button !== STYLUS_ERASER) return;
    this.#press = { start: event };
    // A tap chooses a tag, and is too little to put a picture away.
    const mayBeTap = event.target !== this.canvas || (this.drawing.isPicture && !this.erasing);
    if (mayBeTap) return;
    event.preventDefault();
    this.#beginStroke();
  }

  #beginStroke() {
    const { start } = this.#press;
    const erases = this.erasing || start.button === STYLUS_ERASER;
    this.#press.isStroke = true;
    this.canvas.setPointerCapture(start.pointerId);
    const isAfresh = this.drawing.isPicture && !erases;
    const under = isAfresh ? new Drawing(this.#blankSheet()) : this.drawing;
    // On a picture, the eraser looks as wide as ever, whatever the zoom.
    const unit = under.isPicture ? this.canvas.clientWidth / this.width / this.#placing().scale : 1;
    const size = (erases ? ERASER_FACTOR : 1) * this.penSize * unit;
    this.#record(under.with({ points: [this.#point(start, under)], size, erases }));
  }

  #move(event) {
    const press = this.#press;
    if (event.pointerId !== press?.start.pointerId) return;
    if (event.type === "pointerrawupdate") press.hasRawUpdates = true;
    else if (press.hasRawUpdates) return;
    if (!press.isStroke) {
      const { clientX, clientY } = press.start;
      if (Math.hypot(event.clientX - clientX, event.clientY - clientY) < TAP_REACH) return;
      this.#beginStroke();
    }
    // eslint-disable-next-line no-restricted-properties -- Without it, the event alone will do.
    const moves = event.getCoalescedEvents?.() ?? [];
    this.extendStroke((moves.length ? moves : [event]).map((move) => this.#point(move)));
  }

  #up(event) {
    if (event.pointerId !== this.#press?.start.pointerId) return;
    const { isDrawing } = this;
    this.#press = null;
    if (isDrawing) this.onChange();
  }

  #point({ clientX, clientY }, drawing = this.drawing) {
    const { x, y } = this.canvas.getBoundingClientRect();
    const { left, top, scale } = this.#placing(drawing);
    return [(clientX - x - left) / scale, (clientY - y - top) / scale];
  }

  /** Where the sheet's corner lies on the canvas, and the CSS pixels to one of its units. */
  #placing({ sheet, isPicture } = this.drawing) {
    if (!isPicture)
      return { left: 0, top: 0, scale: this.canvas.getBoundingClientRect().width / sheet.width };
    const { width, height } = this.canvas.getBoundingClientRect();
    const [x, y, across, down] = this.#frame;
    const scale = Math.min(width / (across * sheet.width), height / (down * sheet.height));
    const left = width / 2 - (x + across / 2) * sheet.width * scale;
    const top = height / 2 - (y + down / 2) * sheet.height * scale;
    return { left, top, scale };
  }

  #changed() {
    this.onChange();
    this.#paintSoon();
  }

  #paintSoon() {
    cancelAnimationFrame(this.#nextPaint);
    this.#nextPaint = requestAnimationFrame(() => this.#paint());
  }

  #paint() {
    const { canvas, drawing } = this;
    const { left, top, scale } = this.#placing();
    const context = sharpContext(canvas);
    context.transform(scale, 0, 0, scale, left, top);
    context.imageSmoothingEnabled = scale < 4;
    drawing.paint(context, getComputedStyle(canvas).color);
    // For whatever is laid over the sheet.
    const [width, height] = [scale * drawing.sheet.width, scale * drawing.sheet.height];
    setStyle(canvas.parentElement, {
      "--sheet-left": `${left}px`,
      "--sheet-top": `${top}px`,
      "--sheet-width": `${width}px`,
      "--sheet-height": `${height}px`,
    });
  }
}
