// Small pieces that Explore's parts share. `info` is always the model's description from view.js.
import { formatConfidence } from "../lib/answer.js";
import { isRefusal } from "../lib/classes.js";
import { $, el, setAria, setText } from "../lib/dom.js";
import { count, percent } from "../lib/format.js";
import { dataName } from "../lib/model-choice.js";
import { say } from "../lib/say.js";
import { fromPixels, tile } from "../lib/tiles.js";
import { startVisit } from "../lib/your-drawing.js";

export const TESTING = say("Testing…");

export const wholePercent = (fraction) => percent(fraction, 0);

export const ACCURACY_AXIS = {
  yLabel: say("accuracy"),
  yRange: [0, 1],
  yFormat: wholePercent,
  yExact: (fraction) => percent(fraction),
};

/** Split the server's base64 into an array of grey levels for each image. */
export function unpackImages(base64, [height, width]) {
  const text = atob(base64);
  const greys = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const size = height * width;
  return Array.from({ length: greys.length / size }, (_, index) =>
    greys.subarray(index * size, (index + 1) * size),
  );
}

/** Return one of the sample's test images, in the form that `startVisit` takes. */
export function testImage({ sample, classes, size }, index) {
  return { kind: "test", pixels: sample.images[index], size, label: classes[sample.labels[index]] };
}

/** Open an image in the Draw view, which shows the inside of the model as it reads it. */
export function lookInside({ model, size }, image) {
  startVisit({ size, ...image }, { view: "draw", changes: { model } });
}

/** Return a button that shows an image with a caption, and looks inside when it is pressed. */
export function imageButton(info, image, ...caption) {
  const picture = tile(fromPixels(image.pixels, info.size));
  return el("button", { onclick: () => lookInside(info, image) }, picture, ...caption);
}

/** Return a class's name, or "?" for the outputs that refuse to name a digit. */
export const shortName = (info, index) => (isRefusal(info, index) ? "?" : info.classes[index]);

/** Return the nodes that give an answer and say how sure it is. */
export const describeAnswer = ({ classes }, { answer, shares }) => [
  el("b", {}, classes[answer]),
  " ",
  el("span", {}, formatConfidence(shares[answer])),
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

/** Return the words for how many test images were used, and where they come from. */
export const describeSample = ({ sample }, images = sample.labels.length) =>
  say("{count} test images from {data}", { count: count(images), data: dataName(sample.data) });

/** Return a note on why a model that can refuse may score less than guessing would. */
export const refusalNote = (info) =>
  isRefusal(info, info.classes.length - 1) ? say("“Not a digit” counts as an error.") : "";

/** Move a slider, and write its value beside it. */
export function setSlider(input, value, text) {
  input.value = value;
  setAria(input, { valuetext: text });
  setText($(".value", input.parentElement), text);
}
