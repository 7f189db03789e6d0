// The probability of the right digit, and the loss that it costs.
import { showBars } from "../../lib/bars.js";
import { chart } from "../../lib/chart.js";
import { el } from "../../lib/dom.js";
import { fixed, percent } from "../../lib/format.js";
import { say } from "../../lib/say.js";
import { captioned, div, evenly, tally } from "../parts.js";

export const barList = () =>
  el("ol", { class: "bars", "aria-label": say("Probability of each digit") });

export function loss(figure) {
  figure.settings = { is_trained: false, share: null };
  const [bars, curve] = [barList(), div("chart")];
  const rightShare = say("Probability of the right digit");
  const share = figure.slider("share", rightShare, evenly(0.01, 0.01, 99), percent);
  const result = tally(say("the right digit"), say("its probability"), say("loss"));
  const networks = [
    [false, say("Before training")],
    [true, say("After training")],
  ];
  figure.lay(
    figure.choice("is_trained", say("Network"), networks, { share: null }),
    div("halves wrapping", div("panel spread", bars, share, result), captioned(say("Loss"), curve)),
  );

  return async () => {
    const { label } = figure.digit;
    const reply = await figure.ask("loss");
    const right = reply.shares[label];
    showBars(bars, { ...reply, answer: label });
    if (figure.settings.share === null) share.showValue(right);
    result.show(String(label), percent(right), fixed(reply.loss, 2));
    chart(curve, [{ points: reply.curve, series: 1 }], {
      title: say("Loss"),
      mark: [right, reply.loss],
      yLabel: say("loss"),
      xExact: percent,
      xLabel: rightShare,
      xTicks: evenly(0, 0.25, 5).map((at) => [at, percent(at, 0)]),
      yRange: [-0.25, reply.curve[0][1] + 0.25],
    });
  };
}
