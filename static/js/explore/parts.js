// Small pieces that Explore's parts share.
import { howSure } from "../lib/answer.js";
import { dataName } from "../lab/data.js";
import { isRefusal } from "../lib/classes.js";
import { $, el, setAria, setText } from "../lib/dom.js";
import { count, percent } from "../lib/format.js";
import { say } from "../lib/say.js";
import { fromPixels, tile } from "../lib/tiles.js";

export const TESTING = say("Testing…");

/** The grey levels of each image, from the server's base64. */
export function imagesIn(packed, [height, width]) {
  const text = atob(packed);
  const all = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const size = height * width;
  return Array.from({ length: all.length / size }, (_, at) =>
    all.subarray(at * size, (at + 1) * size),
  );
}

/** A test image as a button. */
export const specimen = (pixels, size, onclick, ...caption) =>
  el("button", { onclick }, tile(fromPixels(pixels, size)), ...caption);

export const shortName = (facts, index) => (isRefusal(facts, index) ? "?" : facts.classes[index]);

/** An answer, and how sure it is. */
export const inWords = (facts, { answer, shares }) => [
  el("b", {}, facts.classes[answer]),
  " ",
  el("span", {}, howSure(shares[answer])),
];

export function layerName({ layers }, index) {
  const names = {
    input: say("Pixels"),
    conv: say("{n}. Convolution", { n: index }),
    dense: say("{n}. Dense", { n: index }),
    output: say("{n}. Output", { n: index }),
  };
  return names[layers[index]];
}

export const onSample = ({ sample }, images = sample.labels.length) =>
  say("{count} test images from {data}", { count: count(images), data: dataName(sample.data) });

/** Why a curve may fall below what guessing would get. */
export const onRefusals = (facts) =>
  isRefusal(facts, facts.classes.length - 1) ? say("“Not a digit” counts as an error.") : "";

export const accuracyAxis = {
  yLabel: say("accuracy"),
  yRange: [0, 1],
  yFormat: (share) => percent(share, 0),
  yExact: (share) => percent(share),
};

/** Moves a slider, and writes its value beside it. */
export function showDial(input, value, words) {
  input.value = value;
  setAria(input, { valuetext: words });
  setText($(".value", input.parentElement), words);
}
