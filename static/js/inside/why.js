// The heat map: which ink speaks for a digit, and which against.
import { $, $$, resize, setText } from "../lib/dom.js";
import { fixed } from "../lib/format.js";
import { fromPixels, rgb, unpack } from "../lib/tiles.js";

const NEUTRAL_INK = [92, 99, 134];

export function showWhy({ why, preparation, input }) {
  const canvas = $("#heat");
  for (const button of $$("#why-digits button")) {
    button.ariaPressed = Number(button.value) === why?.digit;
  }
  if (!why) {
    canvas.getContext("2d").reset();
    setText($("#why-words"), "Draw something first.");
    return;
  }
  setText(
    $("#why-words"),
    `The amber ink lifts the score of ${why.digit} by ${fixed(why.for, 1)} over the other ` +
      `digits' mean. The blue ink lowers it by ${fixed(Math.abs(why.against), 1)}.`,
  );
  const ink = preparation ? unpack(preparation.inked) : fromPixels(input);
  const shares = unpack(why.shares);
  const image = new ImageData(ink.width, ink.height);
  ink.values.forEach((opacity, index) => {
    const place = [index % ink.width, Math.floor(index / ink.width)];
    const share = sample(shares, ...place.map((at) => ((at + 0.5) * 28) / ink.width - 0.5));
    // The square root lets the weaker evidence show beside the strongest.
    const strength = Math.sqrt(Math.abs(share) / 127);
    const colour = rgb(Math.sign(share) * 127 * strength);
    const shown = colour.map((channel, at) => Math.max(channel, NEUTRAL_INK[at] * (1 - strength)));
    image.data.set([...shown, 2 * opacity], 4 * index);
  });
  resize(canvas, ink.width, ink.height);
  canvas.getContext("2d").putImageData(image, 0, 0);
}

/** The value between pixels. */
function sample({ values, width }, x, y) {
  let total = 0;
  for (const row of [Math.floor(y), Math.floor(y) + 1]) {
    for (const column of [Math.floor(x), Math.floor(x) + 1]) {
      const weight = (1 - Math.abs(row - y)) * (1 - Math.abs(column - x));
      total += weight * (values[row * width + column] ?? 0);
    }
  }
  return total;
}
