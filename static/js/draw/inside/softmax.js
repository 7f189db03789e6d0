// Softmax, step by step, from the network's own logits.
import { leading } from "../../lib/classes.js";
import { $, fillTable, meter, row, setText } from "../../lib/dom.js";
import { count, fixed, percent, roundTogether, significant, sum } from "../../lib/format.js";
import { say } from "../../lib/say.js";

const MAX_ROWS = 26;

export function showSoftmax({ now: { reply, temperature } }) {
  const { logits, classes, shares, answer, voted } = reply;
  $("#temperature").value = temperature;
  setText($("#temperature-value"), fixed(temperature, 2));
  const largest = Math.max(...logits);
  // Past about 700, e to that power overflows. Taking the same off every logit changes nothing.
  const offset = Math.abs(largest / temperature) > 600 ? largest : 0;
  const powers = logits.map((logit) => Math.exp((logit - offset) / temperature));
  const total = sum(powers);

  const shown = leading(logits, MAX_ROWS);
  const lines = shown.map((at) => ({ name: classes[at], logit: logits[at], power: powers[at] }));
  const rest = powers.filter((_, at) => !shown.includes(at));
  if (rest.length) {
    lines.push({ name: say("{count} more", { count: count(rest.length) }), power: sum(rest) });
  }
  const percents = (parts) =>
    roundTogether(parts, 4, shown.indexOf(answer)).map((share) => percent(share, 2));
  const own = percents(lines.map(({ power }) => power / total));
  const rows = lines.map(({ name, logit, power }, at) => [
    name,
    logit === undefined ? "" : fixed(logit),
    significant(power),
    own[at],
  ]);
  const formula = offset ? say("e^((logit − largest) ÷ T)") : "e^(logit ÷ T)";
  const headings = [say("Output"), "logit", formula, say("÷ the sum")];
  const totals = [say("Sum"), "", significant(total), percent(1, 0)];
  if (voted) {
    percents(shares).forEach((share, at) => rows[at].push(share));
    headings.push(say("after the vote"));
    totals.push(percent(1, 0));
  }
  $("#vote").hidden = !voted;
  fillTable(
    $("#softmax"),
    [...headings, ""],
    [
      ...rows.map((cells, at) =>
        row([...cells, meter(lines[at].power / total)], {
          class: shown[at] === answer ? "top" : undefined,
        }),
      ),
      row([...totals, ""], { class: "total" }),
    ],
  );
}
