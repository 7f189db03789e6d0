// Makes sheets out of pictures. Such a sheet has an `image` to show, the bare `paper` that the
// eraser uncovers, and the `original`: its size, and the body to post while it is untouched.
import { post } from "./api.js";
import { el } from "./dom.js";
import { say } from "./say.js";
import { pictureStorage } from "./storage.js";

const MAX_FILE_BYTES = 47 * 2 ** 20; // In base64 it must still fit into the server's 64 MB.
const MNIST_SIDE = 28;

/** Return a sheet for an uploaded file, which is also stored so that it outlives a reload. */
export async function sheetOfFile(file) {
  if (file.size > MAX_FILE_BYTES) throw new Error(say("That file is past 47 MB. Scale it down."));
  const body = { image: await readAsDataUrl(file) };
  // The server decodes the file, since a browser knows fewer formats and may turn a photo otherwise.
  const picture = { body, decoded: await post("inspect/picture", body) };
  const storageKey = Date.now();
  await pictureStorage.save(storageKey, picture);
  return { ...(await sheetOfUpload(picture, storageKey)), isNewUpload: true };
}

/** Return the sheet of an earlier upload, or null if the browser no longer has it. */
export async function loadStoredSheet(storageKey) {
  const picture = await pictureStorage.load(storageKey);
  return picture ? sheetOfUpload(picture, storageKey).catch(() => null) : null;
}

/** Return a sheet for a data set's image, which goes into the network without preparation. */
export function sheetOfPixels(greys, [height, width] = [MNIST_SIDE, MNIST_SIDE]) {
  const pixels = [...greys];
  const size = { width, height };
  const [image, paper] = [pixels, pixels.map(() => 0)].map((layer) => {
    const canvas = el("canvas", size);
    const colours = Uint8ClampedArray.from(layer.flatMap((grey) => [grey, grey, grey, 255]));
    canvas.getContext("2d").putImageData(new ImageData(colours, width), 0, 0);
    return canvas;
  });
  const isMnistSize = width === MNIST_SIDE && height === MNIST_SIDE;
  const body = { ...(isMnistSize ? { pixels } : { image: image.toDataURL() }), prepared: true };
  return { ...size, image, paper, original: { body, ...size }, isPrepared: true };
}

async function sheetOfUpload({ body, decoded }, storageKey) {
  const [image, paper] = await Promise.all([decoded.image, decoded.paper].map(loadImage));
  const original = { body, width: decoded.width, height: decoded.height };
  return { width: image.width, height: image.height, image, paper, original, storageKey };
}

function readAsDataUrl(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(new Error(say("That file cannot be read.")));
    reader.readAsDataURL(file);
  });
}

async function loadImage(src) {
  const image = el("img", { src });
  await image.decode();
  return image;
}
