// Why one class beat another: its head start on a blank image, and the ink for and against it.
import { leading, quoted, symbolsOf } from "../lib/classes.js";
import { $, el, resize, row, setText } from "../lib/dom.js";
import { fixed, roundTogether, signed, sum } from "../lib/format.js";
import { say } from "../lib/say.js";
import { fromPixels, rgb, unpack } from "../lib/tiles.js";

const NEUTRAL_INK = [92, 99, 134];
const MOST_CHOICES = 12;

export function showWhy(state) {
  const { reply } = state.now;
  const symbols = symbolsOf(reply);
  const choice = (index) => {
    const attributes = {
      value: index,
      title: reply.classes[index],
      "data-key": index,
      "aria-label": reply.classes[index],
      "aria-pressed": index === reply.why.subject,
      onclick: () => state.set({ why: index }),
    };
    return el("button", attributes, (symbols ?? reply.classes)[index]);
  };
  $("#why-digits").replaceChildren(...leading(reply.logits, MOST_CHOICES).map(choice));
  showSum(reply);
  showHeat(reply);
}

function showSum(reply) {
  const { why } = reply;
  const [subject, rival] = [why.subject, why.rival].map((index) => quoted(reply, index));
  const parts = roundTogether([why.head_start, why.for, why.against], 1);
  const [lead, headStart] = [sum(parts), parts[0]];
  const size = (number) => fixed(Math.abs(number), 1);
  const facts = { subject, rival, lead: size(lead) };
  const outcome =
    why.lead >= 0
      ? say("The score of {subject} leads that of the runner-up, {rival}, by {lead}.", facts)
      : say("The score of {subject} trails that of the winner, {rival}, by {lead}.", facts);
  const start = say("Before there is any ink, {leader} has a head start of {lead}.", {
    leader: headStart < 0 ? rival : subject,
    lead: size(headStart),
  });
  const vote = say("The line network's vote then tipped the answer to {answer}.", {
    answer: quoted(reply, reply.answer),
  });
  setText(
    $("#why-words"),
    [outcome, headStart && start, reply.tipped && vote].filter(Boolean).join(" "),
  );
  const labels = [
    say("On a blank image"),
    say("Amber ink, for {subject}", facts),
    say("Blue ink, for {rival}", facts),
  ];
  $("#why-sum").replaceChildren(
    ...labels.map((label, at) => row([label, signed(parts[at], 1)], { class: "term" })),
    row([say("Lead of {subject} over {rival}", facts), signed(lead, 1)], { class: "total" }),
  );
}

function showHeat({ why, input, size }) {
  const ink = why.ink ? unpack(why.ink) : fromPixels(input, size);
  const shares = unpack(why.shares);
  const image = new ImageData(ink.width, ink.height);
  ink.values.forEach((opacity, index) => {
    const place = [index % ink.width, Math.floor(index / ink.width)];
    const share = sample(
      shares,
      ...place.map((at) => ((at + 0.5) * shares.width) / ink.width - 0.5),
    );
    // The square root lets the weaker evidence show beside the strongest.
    const strength = Math.sqrt(Math.abs(share) / 127);
    const colour = rgb(Math.sign(share) * 127 * strength);
    const shown = colour.map((channel, at) => Math.max(channel, NEUTRAL_INK[at] * (1 - strength)));
    image.data.set([...shown, 2 * opacity], 4 * index);
  });
  resize($("#heat"), ink.width, ink.height);
  $("#heat").getContext("2d").putImageData(image, 0, 0);
}

/** The value between pixels. */
function sample({ values, width }, x, y) {
  let total = 0;
  for (const row of [Math.floor(y), Math.floor(y) + 1]) {
    for (const column of [Math.floor(x), Math.floor(x) + 1]) {
      const weight = (1 - Math.abs(row - y)) * (1 - Math.abs(column - x));
      total += weight * (values[row * width + column] ?? 0);
    }
  }
  return total;
}
