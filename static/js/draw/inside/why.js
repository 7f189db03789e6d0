// Why one class beat another: its head start on a blank image, and the ink for and against it.
import { leading, quoted, symbolsOf } from "../../lib/classes.js";
import { $, $$, el, resize, row, setAria, setText } from "../../lib/dom.js";
import { fixed, roundTogether, signed, sum } from "../../lib/format.js";
import { say } from "../../lib/say.js";
import { fromPixels, rgb, unpack } from "../../lib/tiles.js";

const NEUTRAL_INK = [92, 99, 134];
const MAX_CHOICES = 12;
// For shares from -127 to 127. The square root lets the weaker evidence show beside the strongest.
const SHADES = Array.from({ length: 255 }, (_, index) => {
  const strength = Math.sqrt(Math.abs(index - 127) / 127);
  const colour = rgb(Math.sign(index - 127) * 127 * strength);
  return colour.map((channel, at) => Math.max(channel, NEUTRAL_INK[at] * (1 - strength)));
});

let offered;

export function showWhy(state) {
  const reply = state.now.closer;
  offerChoices(reply, (why) => state.set({ why }));
  for (const button of $$("#why-digits button")) {
    setAria(button, { pressed: Number(button.value) === reply.why.subject });
  }
  showSum(reply);
  showHeat(reply);
}

/** The buttons stay for as long as they can, so that an answer does not undo half of a click. */
function offerChoices(reply, choose) {
  const { classes, logits } = reply;
  const [symbols, indices] = [symbolsOf(reply) ?? classes, leading(logits, MAX_CHOICES)];
  const offer = JSON.stringify(indices.map((index) => [index, classes[index], symbols[index]]));
  if (offer === offered) return;
  offered = offer;
  const choice = (index) => {
    const attributes = {
      value: index,
      title: classes[index],
      "data-key": index,
      "aria-label": classes[index],
      onclick: () => choose(index),
    };
    return el("button", attributes, symbols[index]);
  };
  $("#why-digits").replaceChildren(...indices.map(choice));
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

/** The shares, smoothed to the ink's finer pixels, and seen only where there is ink. */
function showHeat({ why, fine_input: fine, input, size }) {
  const { width, height, values: ink } = fine ? unpack(fine) : fromPixels(input, size);
  const shares = unpack(why.shares);
  const zoom = shares.width / width;
  const image = new ImageData(width, height);
  for (let index = 0; index < ink.length; index++) {
    if (!ink[index]) continue;
    const x = ((index % width) + 0.5) * zoom - 0.5;
    const y = (Math.floor(index / width) + 0.5) * zoom - 0.5;
    image.data.set(SHADES[Math.round(sample(shares, x, y)) + 127], 4 * index);
    image.data[4 * index + 3] = 2 * ink[index];
  }
  resize($("#heat"), width, height);
  $("#heat").getContext("2d").putImageData(image, 0, 0);
}

/** The value between pixels. */
function sample({ values, width }, x, y) {
  let total = 0;
  for (let row = Math.floor(y); row < y + 1; row++) {
    for (let column = Math.floor(x); column < x + 1; column++) {
      const weight = (1 - Math.abs(row - y)) * (1 - Math.abs(column - x));
      total += weight * (values[row * width + column] ?? 0);
    }
  }
  return total;
}
