// Keeps what is on a pad while the page changes its language.
import { reporting } from "../lib/actions.js";
import { carriedOver } from "../lib/language.js";
import { sheetOfBody, sheetOfPixels } from "../lib/pictures.js";

export const carryDrawing = (name, pad) =>
  reporting(async () => {
    const pack = () => ({ strokes: pad.drawing.strokes, body: pad.drawing.sheet.original?.body });
    const { strokes = [], body } = carriedOver(name, pack) ?? {};
    if (!strokes.length && !body) return;
    const picture = body && (body.pixels ? sheetOfPixels(body.pixels) : await sheetOfBody(body));
    if (pad.isEmpty) pad.show(picture ?? pad.drawing.sheet, strokes);
  })();
