// The figures of chapters 1 to 4, which follow the digit from its pixels to its loss.
import { chart } from "../../lib/chart.js";
import { showBars } from "../../lib/classes.js";
import { boxStyle, el, fillTable, meter, setAria, setStyle, tableRow } from "../../lib/dom.js";
import { count, fixed, percent, roundTogether, signed, sum } from "../../lib/format.js";
import { NetworkPicture } from "../../lib/network-picture.js";
import { say } from "../../lib/say.js";
import { fromPixels, paint, decodeTiles } from "../../lib/tiles.js";
import { setPadOpen } from "../digit.js";
import {
  barList,
  div,
  IMAGE_SIDE,
  imageCanvas,
  Magnifier,
  networkCanvas,
  operator,
  panel,
  range,
  statistics,
  withoutExponent,
} from "../widgets.js";

const WINDOW_SIZE = 5;
const NEURONS_SHOWN = 12;

const formatChange = (change) => signed(change, 1);

/** Show the digit as a grid of numbers, and as one long row of them. */
export function pixels(figure) {
  const magnifier = new Magnifier(figure, WINDOW_SIZE, draw);
  const flattened = imageCanvas(say("All the pixels in one row"));
  const ticks = range(WINDOW_SIZE).map(() => div("tick"));
  const counts = statistics(say("numbers"), say("are exactly 0"), say("hold some ink"));
  const drawButton = el("button", { class: "primary on-narrow" }, say("Draw your own digit"));
  drawButton.onclick = () => {
    setPadOpen(true);
    drawButton.scrollIntoView(); // Otherwise the pad's drawer might cover the figure.
  };
  figure.append(
    drawButton,
    div(
      "halves",
      panel(say("What you see"), magnifier.element),
      panel(say("What the network gets"), magnifier.grid),
    ),
    panel(say("The rows, laid end to end"), div("flattened", flattened, ticks)),
    counts,
  );

  function draw() {
    const [greys, [x, y]] = [figure.digit.pixels, magnifier.corner];
    const blank = greys.filter((grey) => grey === 0).length / greys.length;
    magnifier.show();
    paint(flattened, fromPixels(greys, [1, greys.length]));
    ticks.forEach((tick, rowIndex) => {
      const start = (y + rowIndex) * IMAGE_SIDE + x;
      setStyle(tick, boxStyle(start / greys.length, 1.1, WINDOW_SIZE / greys.length, 0.2));
    });
    counts.show(count(greys.length), percent(blank, 0), percent(1 - blank, 0));
  }
  return draw;
}

/** Show one real neuron: its weights as a picture, its sum, and its sigmoid. */
export function neuron(figure) {
  figure.defaults = { choice: 0, bias_change: 0 };
  const thumbnails = range(NEURONS_SHOWN).map(() => imageCanvas(""));
  const captions = [say("Your digit"), say("The weights"), say("Their products")];
  const [input, weights, products] = captions.map(imageCanvas);
  const arithmetic = el("tbody");
  const curve = div("chart");
  const choices = figure.buttons("choice", say("Choose a neuron"), [...thumbnails.entries()]);
  choices.className = "thumbnails";
  figure.append(
    panel(say("Choose a neuron"), choices),
    div(
      "equation",
      panel(captions[0], input),
      operator("×"),
      panel(captions[1], weights),
      operator("="),
      panel(captions[2], products),
    ),
    div(
      "halves wrapping",
      div(
        "panel",
        el("table", { class: "numbers" }, arithmetic),
        figure.slider("bias_change", say("Change the bias by"), range(61, -15, 0.5), formatChange),
      ),
      panel(say("The sigmoid"), curve),
    ),
  );

  return async ({ choice }) => {
    const reply = await figure.request("neuron");
    thumbnails.forEach((canvas, index) => {
      paint(canvas, decodeTiles(reply.weights[index]));
      setAria(canvas, { label: say("Neuron {number}", { number: reply.numbers[index] + 1 }) });
    });
    paint(input, fromPixels(figure.digit.pixels));
    paint(weights, decodeTiles(reply.weights[choice]));
    paint(products, decodeTiles(reply.products));
    const terms = roundTogether([reply.for, reply.against, reply.bias], 2);
    arithmetic.replaceChildren(
      tableRow([say("Ink on amber weights"), signed(terms[0], 2)]),
      tableRow([say("Ink on blue weights"), signed(terms[1], 2)]),
      tableRow([say("The bias"), signed(terms[2], 2)]),
      tableRow([say("The sum, z"), signed(sum(terms), 2)], { class: "total" }),
      tableRow([say("The output, h"), fixed(reply.output)], { class: "top" }),
    );
    const [minZ] = reply.curve[0];
    chart(curve, [{ points: reply.curve, series: 1 }], {
      title: say("The sigmoid"),
      mark: [reply.z, reply.output],
      xLabel: say("The sum, z"),
      xRange: [minZ, -minZ],
      xTicks: [minZ, 0, -minZ].map((z) => [z, z ? signed(z, 0) : count(0)]),
      yLabel: say("The output, h"),
      yRange: [-0.05, 1.05],
    });
  };
}

/** Show the whole network, and the arithmetic of softmax on its scores. */
export function layers(figure) {
  figure.defaults = { offset: 0 };
  const canvas = networkCanvas();
  const network = new NetworkPicture(canvas);
  const table = el("table", { class: "numbers scores" });
  figure.append(
    canvas,
    figure.slider("offset", say("Add to every score"), range(21, -5, 0.5), formatChange),
    table,
  );

  return async () => {
    const reply = await figure.request("layers");
    const { classes, logits, powers, answer } = reply;
    const probabilities = roundTogether(reply.shares, 3);
    network.show(reply);
    const rows = probabilities.map((probability, index) => {
      const [score, power] = [fixed(logits[index], 2), withoutExponent(powers[index], 3)];
      const cells = [classes[index], score, power, percent(probability), meter(probability)];
      return tableRow(cells, { class: index === answer ? "top" : undefined });
    });
    const total = [
      say("Sum"),
      "",
      withoutExponent(sum(powers), 3),
      percent(sum(probabilities)),
      "",
    ];
    fillTable(
      table,
      [say("Digit"), say("score"), say("e to the score"), say("÷ the sum"), ""],
      [...rows, tableRow(total, { class: "total" })],
    );
  };
}

/** Show the probability of the right digit, and the loss that it costs. */
export function loss(figure) {
  figure.defaults = { is_trained: false, probability: null }; // Null leaves it to the network.
  const [bars, curve] = [barList(), div("chart")];
  const xLabel = say("Probability of the right digit");
  const slider = figure.slider("probability", xLabel, range(99, 0.01, 0.01), percent);
  const result = statistics(say("the right digit"), say("its probability"), say("loss"));
  const networks = [
    [false, say("Before training")],
    [true, say("After training")],
  ];
  figure.append(
    figure.buttons("is_trained", say("Network"), networks, { probability: null }),
    div("halves wrapping", div("panel spread", bars, slider, result), panel(say("Loss"), curve)),
  );

  return async () => {
    const { label } = figure.digit;
    const reply = await figure.request("loss");
    const probability = reply.shares[label];
    showBars(bars, { ...reply, answer: label });
    if (figure.settings.probability === null) slider.showValue(probability);
    result.show(String(label), percent(probability), fixed(reply.loss, 2));
    chart(curve, [{ points: reply.curve, series: 1 }], {
      title: say("Loss"),
      mark: [probability, reply.loss],
      xExact: percent,
      xLabel,
      xTicks: range(5, 0, 0.25).map((x) => [x, percent(x, 0)]),
      yLabel: say("loss"),
      yRange: [-0.25, reply.curve[0][1] + 0.25],
    });
  };
}
