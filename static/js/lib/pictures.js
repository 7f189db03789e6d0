// Makes sheets out of pictures. Such a sheet has an `image` to show, the bare `paper` that the
// eraser uncovers, and the `original`: its size, and the body to post while it is untouched.
// An upload's sheet also says which `page` of which `file` it is: { key, name, pages }.
import { post } from "./api.js";
import { el } from "./dom.js";
import { say } from "./say.js";
import { fileStorage } from "./storage.js";

const MAX_FILE_BYTES = 47 * 2 ** 20; // In base64 it must still fit into the server's 64 MB.
const MNIST_SIDE = 28;

let newestFile = null; // This one can be stepped through even if the browser stores nothing.
const documents = new Map(); // for each file's key, the key under which the server holds it
let lastKey = 0;
const newKey = () => (lastKey = Math.max(Date.now(), lastKey + 1));

/** Return a sheet for an upload's first page. It is also stored, so that it outlives a reload. */
export async function sheetOfFile(upload) {
  if (upload.size > MAX_FILE_BYTES) throw new Error(say("That file is past 47 MB. Scale it down."));
  const body = { image: await readAsDataUrl(upload) };
  // The server decodes the file, since a browser knows fewer formats and may turn a photo otherwise.
  const decoded = await post("inspect/picture", body);
  const file = { key: newKey(), name: upload.name, pages: decoded.pages };
  if (file.pages === 1) {
    return { ...(await storeSheet({ body, decoded, file, page: 1 })), isNewUpload: true };
  }
  newestFile = { key: file.key, body };
  documents.set(file.key, decoded.document);
  await fileStorage.save(file.key, body);
  return storeSheet({ decoded, file, page: 1 });
}

/** Return a sheet for one page of a file that has several. */
export async function sheetOfPage(file, page) {
  const decoded = (await fetchHeldPage(file, page)) ?? (await sendAgain(file, page));
  return storeSheet({ decoded, file, page });
}

/** Return a page of a file that the server still holds, or else null. */
async function fetchHeldPage({ key }, page) {
  if (!documents.has(key)) return null;
  return post("inspect/page", { document: documents.get(key) }, { page }).catch((error) => {
    if (error.status === 404) return null;
    throw error;
  });
}

async function sendAgain({ key }, page) {
  const body = newestFile?.key === key ? newestFile.body : await fileStorage.load(key);
  if (!body) throw new Error(say("The browser did not keep your picture. Open it again."));
  const decoded = await post("inspect/picture", body, { page });
  documents.set(key, decoded.document);
  return decoded;
}

async function storeSheet(picture) {
  const storageKey = newKey();
  await fileStorage.save(storageKey, picture);
  return sheetOfUpload(picture, storageKey);
}

/** Return the sheet of an earlier upload, or null if the browser no longer has it. */
export async function loadStoredSheet(storageKey) {
  const picture = await fileStorage.load(storageKey);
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

async function sheetOfUpload({ body, decoded, file, page }, storageKey) {
  const [image, paper] = await Promise.all([decoded.image, decoded.paper].map(loadImage));
  const size = { width: image.width, height: image.height };
  // One page among several has no file of its own, so its picture is posted.
  const original = body
    ? { body, width: decoded.width, height: decoded.height }
    : { body: { image: decoded.image }, ...size };
  return { ...size, image, paper, original, storageKey, file, page };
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
