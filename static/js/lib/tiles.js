// Paints arrays as small pictures, called tiles. Negative values are blue and positive ones amber,
// because colour-blind people can tell those two apart.
import { el, resize } from "./dom.js";

const ZERO = [31, 37, 66];
const POSITIVE = [ZERO, [255, 178, 62], [255, 246, 220]];
const NEGATIVE = [ZERO, [70, 165, 255], [212, 236, 255]];
const FULL_COLOUR = 0.65; // Beyond this fraction of the range, a colour fades towards white.

const PALETTE = Array.from({ length: 255 }, (_, index) => {
  const [dark, full, pale] = index < 127 ? NEGATIVE : POSITIVE;
  const size = Math.abs(index - 127) / 127;
  const [from, to, part] =
    size < FULL_COLOUR
      ? [dark, full, size / FULL_COLOUR]
      : [full, pale, (size - FULL_COLOUR) / (1 - FULL_COLOUR)];
  return from.map((start, channel) => Math.round(start + part * (to[channel] - start)));
});

const PIXELS = new Uint32Array(Uint8Array.from(PALETTE.flatMap((shade) => [...shade, 255])).buffer);
const CSS_COLOURS = PALETTE.map((shade) => `rgb(${shade.join(" ")})`);

/** Return the colour of a value from -127 to 127, as [r, g, b] or for CSS. */
export const rgb = (value) => PALETTE[Math.round(value) + 127];
export const colour = (value) => CSS_COLOURS[Math.round(value) + 127];

/** Decode tiles from the server (see nn/inside/tiles.py) into `values` from -127 to 127. */
export function decodeTiles({ shape: [count, height, width], data, total, scale }) {
  const text = atob(data);
  const values = new Int8Array(text.length);
  for (let index = 0; index < text.length; index++) values[index] = text.charCodeAt(index);
  return { count, height, width, total, scale, values };
}

/** Return one tile of grey levels from 0 to 255. */
export const fromPixels = (pixels, [height, width] = [28, 28]) => ({
  count: 1,
  height,
  width,
  values: Int8Array.from(pixels, (pixel) => pixel >> 1),
});

/** Return the tile at `index` by itself. */
export function tileAt(tiles, index) {
  const size = tiles.width * tiles.height;
  return { ...tiles, count: 1, values: tiles.values.subarray(index * size, (index + 1) * size) };
}

/** Paint the tiles in a grid, with one canvas pixel for each value, and return the canvas. */
export function paint(canvas, tiles, columns = Math.ceil(Math.sqrt(tiles.count))) {
  const { count, width, height, values } = tiles;
  const gap = width * height > 1 ? 1 : 0;
  const image = new ImageData(
    columns * (width + gap) - gap,
    Math.ceil(count / columns) * (height + gap) - gap,
  );
  const pixels = new Uint32Array(image.data.buffer);
  const stride = image.width;
  let next = 0;
  for (let tile = 0; tile < count; tile++) {
    const left = (tile % columns) * (width + gap);
    const top = Math.floor(tile / columns) * (height + gap);
    for (let y = top; y < top + height; y++) {
      const start = y * stride + left;
      for (let x = 0; x < width; x++) pixels[start + x] = PIXELS[values[next++] + 127];
    }
  }
  resize(canvas, image.width, image.height);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

/** Return a new canvas that shows the tiles. */
export const tile = (tiles) => paint(el("canvas", { class: "tile", "aria-hidden": true }), tiles);

/** Return a <figure> of a picture with its caption. */
export const figure = (picture, ...caption) =>
  el("figure", {}, picture, el("figcaption", {}, caption));
