// Pictures as sheets for the pad. Each has an `image` to show, the bare `paper` that the eraser
// uncovers, and the `original`: the body to send while it is untouched, and its size.
import { post } from "./api.js";
import { el } from "./dom.js";
import { say } from "./say.js";

const MAX_FILE_BYTES = 47 * 2 ** 20; // In base64 it must still fit into the server's 64 MB.
const SIDE = 28;

/** The server decodes it, since a browser knows fewer formats and may turn a photo otherwise. */
export async function sheetOfFile(file) {
  if (file.size > MAX_FILE_BYTES) throw new Error(say("That file is past 47 MB. Scale it down."));
  return sheetOfBody({ image: await dataUrl(file) });
}

export async function sheetOfBody(body) {
  const decoded = await post("inspect/picture", body);
  const [image, paper] = await Promise.all([decoded.image, decoded.paper].map(load));
  const original = { body, width: decoded.width, height: decoded.height };
  return { width: image.width, height: image.height, image, paper, original };
}

/** A data set's image, which goes into the network as it stands. */
export function sheetOfPixels(pixels, [height, width] = [SIDE, SIDE]) {
  const size = { width, height };
  const [image, paper] = [pixels, pixels.map(() => 0)].map((greys) => {
    const canvas = el("canvas", size);
    const colours = Uint8ClampedArray.from(greys.flatMap((grey) => [grey, grey, grey, 255]));
    canvas.getContext("2d").putImageData(new ImageData(colours, width), 0, 0);
    return canvas;
  });
  const source = width === SIDE && height === SIDE ? { pixels } : { image: image.toDataURL() };
  const original = { body: { ...source, prepared: true }, ...size };
  return { ...size, image, paper, original, isPrepared: true };
}

function dataUrl(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(new Error(say("That file cannot be read.")));
    reader.readAsDataURL(file);
  });
}

async function load(src) {
  const image = el("img", { src });
  await image.decode();
  return image;
}
