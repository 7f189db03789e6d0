// One real neuron: its weights as a picture, its sum, and its bend.
import { chart } from "../../lib/chart.js";
import { el, row } from "../../lib/dom.js";
import { count, fixed, roundTogether, signed, sum } from "../../lib/format.js";
import { say } from "../../lib/say.js";
import { fromPixels, paint, unpack } from "../../lib/tiles.js";
import { captioned, div, evenly, picture, sign } from "../parts.js";

const OFFERED = 12;

export function neuron(figure) {
  figure.settings = { choice: 0, nudge: 0 };
  const thumbnails = evenly(0, 1, OFFERED).map(() => picture(""));
  const names = [say("Your digit"), say("The weights"), say("Their products")];
  const [input, weights, products] = names.map(picture);
  const arithmetic = el("tbody");
  const curve = div("chart");
  const choice = figure.choice("choice", say("Choose a neuron"), [...thumbnails.entries()]);
  choice.className = "thumbnails";
  figure.lay(
    captioned(say("Choose a neuron"), choice),
    div(
      "equation",
      captioned(names[0], input),
      sign("×"),
      captioned(names[1], weights),
      sign("="),
      captioned(names[2], products),
    ),
    div(
      "halves wrapping",
      div(
        "panel",
        el("table", { class: "numbers" }, arithmetic),
        figure.slider("nudge", say("Change the bias by"), evenly(-15, 0.5, 61), (by) =>
          signed(by, 1),
        ),
      ),
      captioned(say("The sigmoid"), curve),
    ),
  );

  return async ({ choice: chosen }) => {
    const reply = await figure.ask("neuron");
    thumbnails.forEach((canvas, at) => {
      paint(canvas, unpack(reply.weights[at]));
      canvas.setAttribute("aria-label", say("Neuron {number}", { number: reply.numbers[at] + 1 }));
    });
    paint(input, fromPixels(figure.digit.pixels));
    paint(weights, unpack(reply.weights[chosen]));
    paint(products, unpack(reply.products));
    const terms = roundTogether([reply.for, reply.against, reply.bias], 2);
    arithmetic.replaceChildren(
      row([say("Ink on amber weights"), signed(terms[0], 2)]),
      row([say("Ink on blue weights"), signed(terms[1], 2)]),
      row([say("The bias"), signed(terms[2], 2)]),
      row([say("The sum, z"), signed(sum(terms), 2)], { class: "total" }),
      row([say("The output, h"), fixed(reply.output)], { class: "top" }),
    );
    const [left] = reply.curve[0];
    chart(curve, [{ points: reply.curve, series: 1 }], {
      title: say("The sigmoid"),
      mark: [reply.z, reply.output],
      yLabel: say("The output, h"),
      xRange: [left, -left],
      xLabel: say("The sum, z"),
      xTicks: [left, 0, -left].map((z) => [z, z ? signed(z, 0) : count(0)]),
      yRange: [-0.05, 1.05],
    });
  };
}
