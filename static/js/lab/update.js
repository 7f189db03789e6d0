// One mini-batch's update, step by step.
import { $, el, fillTable, meter, row, setText } from "../lib/dom.js";
import { className, fixed, significant } from "../lib/format.js";
import { figure, oneOf, tile, unpack } from "../lib/tiles.js";

const shapeText = (shape) => shape.join("×");

export function showUpdate(update) {
  $("#update").hidden = !update;
  if (!update) return;
  const { step, size, loss, labels, predictions, losses, layers } = update;
  const images = unpack(update.images);
  const shown = size > labels.length ? `, the first ${labels.length} shown` : "";
  setText(
    $("#update-title"),
    `Update ${step}: a batch of ${size}${shown}, mean loss ${fixed(loss)}`,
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
    ["From the end", "gradient that arrives", "gradients of its own", "length", ""],
    layers.map(({ name, shape, size: length, gradients }, place) => {
      const own = Object.entries(gradients).map(([part, sides]) => `${part} ${shapeText(sides)}`);
      const cells = [
        `↓ ${name}`,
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
    `Each image pulls the weights of neuron ${update.unit + 1} in the first layer its own way. ` +
      `The update follows only their mean, at a rate of ${significant(update.learning_rate)}: ` +
      `it moved all the weights by a length of ${significant(update.moved)}.`,
  );
  $("#update-gradients").replaceChildren(
    ...update.singles.map((single, index) =>
      figure(tile(unpack(single)), `Image ${index + 1} alone`),
    ),
    figure(tile(unpack(update.mean)), el("strong", {}, `Mean of all ${size}`)),
  );
}
