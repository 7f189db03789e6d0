// Softmax, step by step, from the network's own logits.
import { $, fillTable, meter, row, setText } from "../lib/dom.js";
import { fixed, percent, significant } from "../lib/format.js";

export function showSoftmax(reply) {
  const temperature = $("#temperature").valueAsNumber;
  setText($("#temperature-value"), temperature.toFixed(2));
  if (!reply) return;
  const logits = reply.logits.slice(0, 10);
  const largest = Math.max(...logits);
  // Past about 700, e to that power overflows. Taking the same off every logit changes nothing.
  const offset = Math.abs(largest / temperature) > 600 ? largest : 0;
  const powers = logits.map((logit) => Math.exp((logit - offset) / temperature));
  const sum = powers.reduce((total, power) => total + power);
  const rows = logits.map((logit, digit) => {
    const share = powers[digit] / sum;
    const cells = [
      digit,
      fixed(logit),
      significant(powers[digit]),
      percent(share, 2),
      meter(share),
    ];
    return row(cells, { class: logit === largest ? "top" : undefined });
  });
  fillTable(
    $("#softmax"),
    ["Digit", "logit", offset ? "e^((logit − largest) ÷ T)" : "e^(logit ÷ T)", "÷ the sum", ""],
    [...rows, row(["Sum", "", significant(sum), "100%", ""], { class: "total" })],
  );
}
