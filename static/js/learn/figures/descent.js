// The figures of chapters 5, 7 and 8 that run gradient descent on the map of the loss.
import { chart } from "../../lib/chart.js";
import { $, el, setText } from "../../lib/dom.js";
import { count, fixed, significant } from "../../lib/format.js";
import { plural, say } from "../../lib/say.js";
import { LossMap } from "../loss-map.js";
import { div, legend, powersOfTwo, range, statistics, statusLine } from "../widgets.js";

const START = [-2.5, -1.3];
const RATES = [0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.3, 1.6, 2, 2.5, 3, 4, 5];
const BASE_BATCH_SIZE = 4;
const BASE_RATE = 0.02; // This rate suits that batch size.
const MIN_ARROW_LENGTH = 0.3; // A shorter arrow is hard to see beside the dot where it begins.
const OUTCOMES = {
  crawls: (values) => say("It crawls. After {steps} steps it is still on its way.", values),
  settles: (values) => say("It settles at the bottom, where the loss is {loss}.", values),
  bounces: () => say("It bounces from side to side, and never comes to rest."),
  flies: () => say("It overshoots the valley, and flies off the map."),
};

/** Let the reader drop a ball on the map, and set the learning rate. */
export function downhill(figure) {
  figure.defaults = { start: START, rate: 0.03 };
  const [map, outcome, losses] = [new LossMap(figure), statusLine(), div("chart low")];
  figure.append(
    div(
      "with-axes",
      map.element,
      el("span", {}, say("← first dial →")),
      el("span", {}, say("← second dial →")),
    ),
    div(
      "halves wrapping",
      div("panel", figure.slider("rate", say("Learning rate"), RATES, significant), outcome),
      div(
        "panel",
        legend(
          ["first-series", say("Loss of all images")],
          ["second-series", say("of your digit")],
        ),
        losses,
      ),
    ),
  );

  return async (settings) => {
    const walk = await figure.request("downhill");
    await map.showPath(walk.path);
    setText(outcome, OUTCOMES[walk.outcome]({ steps: walk.steps, loss: fixed(walk.loss, 2) }));
    const lines = [
      { points: [...walk.losses.entries()], series: 0, name: say("all images") },
      { points: [...walk.digit_losses.entries()], series: 1, name: say("your digit") },
    ];
    chart(losses, lines, {
      title: say("Gradient descent at a rate of {rate}", settings),
      xLabel: say("steps"),
      yLabel: say("loss"),
    });
  };
}

/** Compare the paths of one image at a time, of a batch, and of all the images. */
export function paths(figure) {
  figure.defaults = { start: START, rate: 0.2, size: 32, seed: 0 };
  const panels = range(3).map(() => walkPanel(figure, say("images looked at")));
  figure.append(
    div("thirds", ...panels.map(({ element }) => element)),
    div("controls", batchSizeSlider(figure, 2, 256), figure.seedButton(say("Pick other images"))),
  );

  return async () => {
    const { walks } = await figure.request("paths");
    for (const [index, walk] of walks.entries()) {
      const n = count(walk.size);
      const title = plural("{n} image a step", "{n} images a step", walk.size, { n });
      await panels[index].show(walk, title, walk.images);
    }
  };
}

/** Show each image's way downhill as an arrow, with the mean of the batch and of all images. */
export function arrows(figure) {
  figure.defaults = { start: [-1.1, -0.55], size: 32, seed: 0 };
  const map = new LossMap(figure);
  const misses = statistics(say("this batch misses by"), say("a typical batch misses by"));
  const colours = legend(
    ["single", say("one image")],
    ["yours", say("your digit")],
    ["mean", say("the batch's mean")],
    ["everyone", say("all images")],
  );
  figure.append(
    colours,
    map.element,
    div("controls", batchSizeSlider(figure, 1, 256), figure.seedButton(say("Pick other images"))),
    misses,
  );

  return async ({ start }) => {
    const { singles, mean, all, typical_miss: typicalMiss } = await figure.request("arrows");
    const [yours, ...others] = singles;
    // A digit that the network already reads well has almost no gradient, so it is magnified.
    const zoom = Math.ceil(MIN_ARROW_LENGTH / (Math.hypot(...yours) || MIN_ARROW_LENGTH));
    await map.showArrows(start, [
      ...others.map((arrow) => ["single", arrow]),
      ["everyone", all],
      ["mean", mean],
      ["yours", yours.map((length) => zoom * length)],
    ]);
    const magnified = say("your digit, magnified {times} times", { times: count(zoom) });
    setText($(".yours", colours), zoom > 1 ? magnified : say("your digit"));
    misses.show(fixed(Math.hypot(mean[0] - all[0], mean[1] - all[1])), fixed(typicalMiss));
  };
}

/** Compare an epoch at a fixed rate with one whose rate grows with the batch size. */
export function rate(figure) {
  figure.defaults = { start: START, size: BASE_BATCH_SIZE };
  return compareEpochs(figure, batchSizeSlider(figure, BASE_BATCH_SIZE, 512), ({ size }) => {
    const grown = (BASE_RATE * size) / BASE_BATCH_SIZE;
    return [
      [{ rate: BASE_RATE }, say("Rate kept: {rate}", { rate: significant(BASE_RATE) })],
      [{ rate: grown }, say("Rate grown: {rate}", { rate: significant(grown) })],
    ];
  });
}

/** Compare an epoch of sorted images with an epoch of shuffled ones. */
export function shuffle(figure) {
  figure.defaults = { start: START, size: 16, rate: 0.2 };
  return compareEpochs(figure, batchSizeSlider(figure, 8, 64), () => [
    [{ shuffle: false }, say("Sorted by digit")],
    [{ shuffle: true }, say("Shuffled")],
  ]);
}

/** Show two epochs side by side. `variants(settings)` returns each one's [overrides, title]. */
function compareEpochs(figure, slider, variants) {
  const panels = range(2).map(() => walkPanel(figure, say("steps")));
  figure.append(div("halves", ...panels.map(({ element }) => element)), slider);
  return (settings) =>
    Promise.all(
      variants(settings).map(async ([overrides, title], index) => {
        const walk = await figure.request("epoch", overrides);
        await panels[index].show(walk, title, walk.steps);
      }),
    );
}

/** Return a small map with a title, and under it a count of the work done and the final loss. */
function walkPanel(figure, workLabel) {
  const [map, heading] = [new LossMap(figure), el("p")];
  const numbers = statistics(workLabel, say("final loss"));
  return {
    element: div("panel walk", heading, map.element, numbers),
    async show(walk, title, work) {
      await map.showPath(walk.path);
      setText(heading, title);
      numbers.show(count(work), fixed(walk.loss, 2));
    },
  };
}

const batchSizeSlider = (figure, min, max) =>
  figure.slider("size", say("Batch size"), powersOfTwo(min, max), count);
