// One mini-batch's update, step by step.
import { $, el, fillTable, meter, row, setText } from "../lib/dom.js";
import { className, fixed, significant } from "../lib/format.js";
import { say } from "../lib/say.js";
import { figure, oneOf, tile, unpack } from "../lib/tiles.js";
import { layerName } from "./layers.js";

const PARTS = { weights: say("weights"), bias: say("bias"), gain: say("gain") };
const shapeText = (shape) => shape.join("×");

export function showUpdate(update) {
  $("#update").hidden = !update;
  if (!update) return;
  const { step, size, loss, labels, predictions, losses, layers } = update;
  const images = unpack(update.images);
  const facts = { step, size, shown: labels.length, loss: fixed(loss) };
  setText(
    $("#update-title"),
    size > labels.length
      ? say("Update {step}: a batch of {size}, the first {shown} shown, mean loss {loss}", facts)
      : say("Update {step}: a batch of {size}, mean loss {loss}", facts),
  );
  $("#update-images").replaceChildren(
    ...labels.map((label, index) =>
      el(
        "div",
        { class: label === predictions[index] ? undefined : "wrong" },
        tile(oneOf(images, index)),
        `${className(label)} → ${className(predictions[index])}`,
        el("small", {}, fixed(losses[index], 2)),
      ),
    ),
  );

  const largest = Math.max(...layers.map((layer) => layer.size)) || 1;
  fillTable(
    $("#update-layers"),
    [
      say("From the end"),
      say("gradient that arrives"),
      say("gradients of its own"),
      say("length"),
      "",
    ],
    layers.map(({ name, shape, size: length, gradients }, place) => {
      const own = Object.entries(gradients).map(
        ([part, sides]) => `${PARTS[part] ?? part} ${shapeText(sides)}`,
      );
      const cells = [
        `↓ ${layerName(name.toLowerCase())}`,
        shapeText(shape),
        own.join(", "),
        fixed(length),
        meter(length / largest),
      ];
      return row(cells, { style: { "--place": place } });
    }),
  );

  setText(
    $("#update-words"),
    say(
      "Each image pulls the weights of neuron {neuron} in the first layer its own way. " +
        "The update follows only their mean, at a rate of {rate}: " +
        "it moved all the weights by a length of {moved}.",
      {
        neuron: update.unit + 1,
        rate: significant(update.learning_rate),
        moved: significant(update.moved),
      },
    ),
  );
  $("#update-gradients").replaceChildren(
    ...update.singles.map((single, index) =>
      figure(tile(unpack(single)), say("Image {n} alone", { n: index + 1 })),
    ),
    figure(tile(unpack(update.mean)), el("strong", {}, say("Mean of all {size}", { size }))),
  );
}
