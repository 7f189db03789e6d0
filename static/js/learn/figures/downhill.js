// Gradient descent on the real loss, with a ball to drop and a rate to set.
import { chart } from "../../lib/chart.js";
import { el, setText } from "../../lib/dom.js";
import { fixed, significant } from "../../lib/format.js";
import { say } from "../../lib/say.js";
import { div, key, readout } from "../parts.js";
import { START, Valley } from "../valley.js";

const RATES = [0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.3, 1.6, 2, 2.5, 3, 4, 5];
const OUTCOMES = {
  crawls: (values) => say("It crawls. After {steps} steps it is still on its way.", values),
  settles: (values) => say("It settles at the bottom, where the loss is {loss}.", values),
  bounces: () => say("It bounces from side to side, and never comes to rest."),
  flies: () => say("It overshoots the valley, and flies off the map."),
};

export function downhill(figure) {
  figure.settings = { place: START, rate: 0.03 };
  const names = [say("all images"), say("your digit")];
  const valley = new Valley(figure);
  const [words, losses] = [readout(), div("chart low")];
  figure.lay(
    div(
      "dialled",
      valley.node,
      el("span", {}, say("← first dial →")),
      el("span", {}, say("← second dial →")),
    ),
    div(
      "halves wrapping",
      div("panel", figure.slider("rate", say("Learning rate"), RATES, significant), words),
      div("panel", key(["mean", say("Loss of all images")], ["all", say("of your digit")]), losses),
    ),
  );

  return async () => {
    await valley.survey();
    const walk = await figure.ask("downhill");
    valley.roll(walk.path);
    setText(words, OUTCOMES[walk.outcome]({ steps: walk.steps, loss: fixed(walk.loss, 2) }));
    const lines = [walk.losses, walk.yours].map((values, series) => ({
      points: [...values.entries()],
      series,
      name: names[series],
    }));
    chart(losses, lines, {
      title: say("Gradient descent at a rate of {rate}", figure.settings),
      xLabel: say("steps"),
      yLabel: say("loss"),
    });
  };
}
