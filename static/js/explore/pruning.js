// Pruning: charts accuracy against the fraction of weights removed, and reads the drawing with
// the weights that are left.
import { get, LONG_TIMEOUT, post } from "../lib/api.js";
import { chart } from "../lib/chart.js";
import { showBars } from "../lib/classes.js";
import { $, clamp, fillTable, meter, setText, tableRow } from "../lib/dom.js";
import { count, percent, sum } from "../lib/format.js";
import { say } from "../lib/say.js";
import { paint, decodeTiles } from "../lib/tiles.js";
import {
  ACCURACY_AXIS,
  describeAnswer,
  layerName,
  refusalNote,
  describeSample,
  setSlider,
  TESTING,
  wholePercent,
} from "./common.js";
import { keepUpdated } from "./requests.js";

const PERCENT_STEP = 5;

/** Return the fraction of weights to remove. The address may hold any number. */
const fractionRemoved = ({ removed }) =>
  clamp(PERCENT_STEP * Math.round(removed / PERCENT_STEP), 0, 100 - PERCENT_STEP) / 100;

export function connectPruning(state) {
  let curve = null;

  function showCurve() {
    const share = fractionRemoved(state.now);
    setSlider($("#removed"), 100 * share, wholePercent(share));
    if (!curve) return;
    const { info, points } = curve;
    const mark = points.find(([x]) => x === share);
    const summary = say("{accuracy} right with {share} removed, on {images}.", {
      accuracy: percent(mark[1]),
      share: wholePercent(share),
      images: describeSample(info),
    });
    setText($("#pruning-words"), `${summary} ${refusalNote(info)}`);
    chart($("#pruning-chart"), [{ points, series: 0, name: info.name }], {
      ...ACCURACY_AXIS,
      title: say("Pruning {model}", { model: info.name }),
      note: describeSample(info),
      xLabel: say("weights removed"),
      xFormat: wholePercent,
      mark,
    });
  }

  keepUpdated(state, {
    part: "pruning",
    elements: "#pruning-chart",
    retryAfter: "#pruning-words",
    request({ info: { model, sample } }) {
      curve = null;
      setText($("#pruning-words"), TESTING);
      return sample && get("lab/explore/pruning", { model }, LONG_TIMEOUT);
    },
    show(reply, { info }, error) {
      curve = reply && { ...reply, info };
      $("#pruning-chart").hidden = !reply;
      setText($("#pruning-words"), error);
      showCurve();
    },
  });

  keepUpdated(state, {
    part: "pruning",
    elements: "#beside-pruning, #weights-left, #pruned-weights",
    fields: ["removed", "input"],
    request(now) {
      const query = { model: now.info.model, share: fractionRemoved(now) };
      return post("lab/explore/pruning", now.input?.body, query, LONG_TIMEOUT);
    },
    show(reply, { info }, error) {
      const reading = reply?.reading;
      $("#pruned-answer").replaceChildren(...(reading ? describeAnswer(info, reading) : [error]));
      showBars($("#pruned-bars"), { ...info, ...reading });
      if (!reply) return;
      showWeightsLeft(info, reply.left);
      const weights = decodeTiles(reply.weights);
      paint($("#pruned-weights"), weights, Math.ceil(Math.sqrt(2 * weights.count)));
    },
  });

  $("#removed").oninput = ({ target }) => state.set({ removed: target.valueAsNumber });
  state.watch(showCurve, ["removed"]);
}

/** Fill the table from `layers`, which holds [weights left, all weights] for each layer. */
function showWeightsLeft(info, layers) {
  const layerRow = (name, [left, all], attributes) =>
    tableRow([name, count(left), wholePercent(left / all), meter(left / all)], attributes);
  const totals = [0, 1].map((column) => sum(layers.map((layer) => layer[column])));
  fillTable(
    $("#weights-left"),
    [say("Layer"), say("Weights left"), "", ""],
    [
      ...layers.map((layer, index) => layerRow(layerName(info, index + 1), layer)),
      layerRow(say("All layers"), totals, { class: "total" }),
    ],
  );
}
