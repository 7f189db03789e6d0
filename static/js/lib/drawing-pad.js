// Turns a canvas into a pad. It needs no style sheet and no catalogue, so embed.js uses it too.
import { setStyle, sharpContext } from "./dom.js";
import { Drawing, SHEET_WIDTH } from "./drawing.js";

const ERASER_FACTOR = 2; // The eraser is this many times as wide as the pen.
const MAX_TAP_DISTANCE = 5; // A press that moves further, in CSS pixels, is a stroke.
const STYLUS_ERASER_BUTTON = 5;
const WHOLE_SHEET = [0, 0, 1, 1];

export class DrawingPad {
  penSize = 16;
  #isErasing = false;
  #placeholder = null;
  #zoom = WHOLE_SHEET;
  #press = null; // { start: the pointerdown event, isStroke, hasRawUpdates }
  #paintRequest = null;

  /** Show and edit `history`, which is a DrawingHistory or the page's `yourDrawing`. */
  constructor(canvas, history) {
    Object.assign(this, { canvas, history });
    // The parent takes the presses, so that a stroke may start on a button that lies over the ink.
    const paper = canvas.parentElement;
    paper.addEventListener("pointerdown", (event) => this.#onPress(event));
    // Raw updates come at once. Plain moves wait for the next frame, but every browser has them.
    for (const type of ["pointerrawupdate", "pointermove"]) {
      paper.addEventListener(type, (event) => this.#onMove(event));
    }
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, (event) => this.#onRelease(event));
    }
    // Chrome takes a quick stroke for a fling, and would spend the next tap on stopping it.
    paper.addEventListener("touchmove", (event) => this.#press?.isStroke && event.preventDefault());
    canvas.addEventListener("lostpointercapture", (event) => this.#onRelease(event));
    history.addEventListener("change", () => this.#refresh());
    for (const type of ["resize", "themechange"]) addEventListener(type, () => this.#paint());
    new ResizeObserver(() => this.#paint()).observe(canvas);
    this.#refresh();
  }

  set isErasing(isErasing) {
    this.#isErasing = isErasing;
    this.#refresh();
  }

  /** A Drawing to show while the pad is empty, or null. The first stroke hides it. */
  set placeholder(drawing) {
    this.#placeholder = drawing;
    this.#refresh();
  }

  /** Fill the canvas with a part of a picture: [x, y, width, height] as fractions of it, or null. */
  zoomTo(box) {
    this.#zoom = box ?? WHOLE_SHEET;
    this.#refresh();
  }

  /** The pen does not write on a picture. It starts a new drawing in the picture's place. */
  get #penWouldReplacePicture() {
    return this.history.drawing.isPicture && !this.#isErasing;
  }

  #onPress(event) {
    if (this.#press?.isStroke) return; // This is a second finger, or a palm beside the stylus.
    if (event.button !== 0 && event.button !== STYLUS_ERASER_BUTTON) return;
    if (this.#penWouldReplacePicture && event.pointerType === "touch") return; // The page scrolls.
    this.#press = { start: event };
    // A tap may be meant for a button, and is too little to replace a picture.
    if (event.target === this.canvas && !this.#penWouldReplacePicture) this.#beginStroke();
  }

  #beginStroke() {
    const { start } = this.#press;
    const erases = this.#isErasing || start.button === STYLUS_ERASER_BUTTON;
    const { drawing } = this.history;
    const base = drawing.isPicture && !erases ? new Drawing() : drawing;
    // The eraser looks equally wide on screen however far a picture is zoomed.
    const unit = this.canvas.getBoundingClientRect().width / SHEET_WIDTH / this.#layout(base).scale;
    const size = (erases ? ERASER_FACTOR : 1) * this.penSize * unit;
    const stroke = { points: [this.#sheetPoint(start, base)], size, erases };
    this.canvas.setPointerCapture(start.pointerId);
    this.history.push(base.with(stroke), { isPenDown: true });
    this.#press = { ...this.#press, isStroke: true };
  }

  #onMove(event) {
    const press = this.#press;
    if (event.pointerId !== press?.start.pointerId) return;
    if (event.type === "pointerrawupdate") press.hasRawUpdates = true;
    else if (press.hasRawUpdates) return;
    if (!press.isStroke) {
      const { clientX, clientY } = press.start;
      if (Math.hypot(event.clientX - clientX, event.clientY - clientY) < MAX_TAP_DISTANCE) return;
      this.#beginStroke();
    }
    const { drawing } = this.history;
    // eslint-disable-next-line no-restricted-properties -- Without it, the event alone will do.
    const moves = event.getCoalescedEvents?.() ?? [];
    const points = (moves.length ? moves : [event]).map((move) => this.#sheetPoint(move, drawing));
    this.history.amend(drawing.continued(points));
  }

  #onRelease(event) {
    if (event.pointerId !== this.#press?.start.pointerId) return;
    const { isStroke } = this.#press;
    this.#press = null;
    if (isStroke) this.history.liftPen();
  }

  #sheetPoint({ clientX, clientY }, drawing) {
    const { x, y } = this.canvas.getBoundingClientRect();
    const { left, top, scale } = this.#layout(drawing);
    return [(clientX - x - left) / scale, (clientY - y - top) / scale];
  }

  /** Return where the sheet's corner lies on the canvas, and how many CSS pixels one unit takes. */
  #layout({ sheet, isPicture }) {
    const { width, height } = this.canvas.getBoundingClientRect();
    if (!isPicture) return { left: 0, top: 0, scale: width / sheet.width };
    const [x, y, zoomWidth, zoomHeight] = this.#zoom;
    const scale = Math.min(width / (zoomWidth * sheet.width), height / (zoomHeight * sheet.height));
    const left = width / 2 - (x + zoomWidth / 2) * sheet.width * scale;
    const top = height / 2 - (y + zoomHeight / 2) * sheet.height * scale;
    return { left, top, scale };
  }

  #refresh() {
    // Undo or Clear in the middle of a stroke ends that stroke.
    if (this.#press?.isStroke && !this.history.isPenDown) this.#press = null;
    const touchAction = this.#penWouldReplacePicture ? "manipulation" : "none";
    setStyle(this.canvas.parentElement, { "touch-action": touchAction });
    cancelAnimationFrame(this.#paintRequest);
    this.#paintRequest = requestAnimationFrame(() => this.#paint());
  }

  #paint() {
    const { canvas, history } = this;
    if (!canvas.clientWidth) return; // The pad is hidden, and will be painted when it gets a size.
    const drawing = (history.drawing.isEmpty && this.#placeholder) || history.drawing;
    const { left, top, scale } = this.#layout(drawing);
    const context = sharpContext(canvas);
    context.transform(scale, 0, 0, scale, left, top);
    context.imageSmoothingEnabled = scale < 4;
    drawing.paint(context, getComputedStyle(canvas).color);
    // The style sheet uses these to place the marks that lie over the characters.
    setStyle(canvas.parentElement, {
      "--sheet-left": `${left}px`,
      "--sheet-top": `${top}px`,
      "--sheet-width": `${scale * drawing.sheet.width}px`,
      "--sheet-height": `${scale * drawing.sheet.height}px`,
    });
  }
}
