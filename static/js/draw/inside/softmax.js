// The "Softmax" panel: from the network's logits to its probabilities, step by step.
import { topIndices } from "../../lib/classes.js";
import { $, fillTable, meter, setText, tableRow } from "../../lib/dom.js";
import { count, fixed, percent, roundTogether, significant, sum } from "../../lib/format.js";
import { say } from "../../lib/say.js";

const MAX_ROWS = 26;
const MAX_EXPONENT = 600; // Math.exp overflows a little above 700.

/** Fill the panel with the softmax of the reply's logits, at the chosen temperature. */
export function showSoftmax({ now: { reply, temperature } }) {
  const { logits, classes, shares: afterVote, answer } = reply;
  const hasVote = reply.voted && temperature === 1; // The vote is taken at a temperature of 1.
  $("#vote").hidden = !hasVote;
  showTemperature(temperature);

  // Subtracting the same amount from every logit does not change the probabilities.
  const largest = Math.max(...logits);
  const offset = Math.abs(largest / temperature) > MAX_EXPONENT ? largest : 0;
  const powers = logits.map((logit) => Math.exp((logit - offset) / temperature));
  const total = sum(powers);

  const listed = topIndices(logits, MAX_ROWS);
  const outputs = listed.map((i) => ({
    name: classes[i],
    logit: fixed(logits[i]),
    power: powers[i],
  }));
  const rest = powers.filter((_, index) => !listed.includes(index));
  if (rest.length) {
    const name = say("{count} more", { count: count(rest.length) });
    outputs.push({ name, logit: "", power: sum(rest) });
  }

  // The bars always picture the last column of percentages.
  const answerRow = listed.indexOf(answer);
  const shareColumns = [outputs.map(({ power }) => power / total), ...(hasVote ? [afterVote] : [])];
  const percentColumns = shareColumns.map((shares) =>
    roundTogether(shares, 4, answerRow).map((share) => percent(share, 2)),
  );
  const rows = outputs.map(({ name, logit, power }, index) => {
    const percents = percentColumns.map((column) => column[index]);
    const bar = meter(shareColumns.at(-1)[index]);
    const className = index === answerRow ? "top" : undefined;
    return tableRow([name, logit, significant(power), ...percents, bar], { class: className });
  });

  const formula = offset ? say("e^((logit − largest) ÷ T)") : "e^(logit ÷ T)";
  const voteHeading = hasVote ? [say("after the vote")] : [];
  const totals = [say("Sum"), "", significant(total), ...shareColumns.map(() => percent(1, 0)), ""];
  fillTable(
    $("#softmax"),
    [say("Output"), "logit", formula, say("÷ the sum"), ...voteHeading, ""],
    [...rows, tableRow(totals, { class: "total" })],
  );
}

function showTemperature(temperature) {
  $("#temperature").value = temperature;
  setText($("#temperature-value"), fixed(temperature, 2));
  $("#temperature-note").hidden = temperature === 1;
  setText(
    $("#temperature-note"),
    say(
      "This table uses a temperature of {temperature}. " +
        "The answer always uses 1, so its percentages differ.",
      { temperature: significant(temperature) },
    ),
  );
}
