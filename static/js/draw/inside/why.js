// The "Why this digit" panel: a class's head start, and the ink that is for and against it.
import { topIndices, quoteClass, classSymbols } from "../../lib/classes.js";
import { $, $$, el, resize, setAria, setText, tableRow } from "../../lib/dom.js";
import { fixed, roundTogether, signed, sum } from "../../lib/format.js";
import { say } from "../../lib/say.js";
import { fromPixels, rgb, decodeTiles } from "../../lib/tiles.js";

const NEUTRAL_INK = [92, 99, 134];
const MAX_CHOICES = 12;
// A colour for each share from -127 to 127. The square root keeps weak evidence visible.
const SHADES = Array.from({ length: 255 }, (_, index) => {
  const strength = Math.sqrt(Math.abs(index - 127) / 127);
  const colour = rgb(Math.sign(index - 127) * 127 * strength);
  return colour.map((channel, i) => Math.max(channel, NEUTRAL_INK[i] * (1 - strength)));
});

let shownChoices; // the buttons that are on the page, as JSON

/** Fill the panel with the explanation in the state's `closer`. */
export function showWhy(state) {
  const reply = state.now.closer;
  showChoices(reply, (why) => state.set({ why }));
  for (const button of $$("#why-digits button")) {
    setAria(button, { pressed: Number(button.value) === reply.why.subject });
  }
  showLead(reply);
  paintHeatMap(reply);
}

/** Show a button for each class. Unchanged buttons are kept, so no click is cut short. */
function showChoices(reply, choose) {
  const { classes, logits } = reply;
  const [symbols, indices] = [classSymbols(reply) ?? classes, topIndices(logits, MAX_CHOICES)];
  const choices = JSON.stringify(indices.map((index) => [index, classes[index], symbols[index]]));
  if (choices === shownChoices) return;
  shownChoices = choices;
  const choiceButton = (index) => {
    const attributes = {
      value: index,
      title: classes[index],
      "data-key": index,
      "aria-label": classes[index],
      onclick: () => choose(index),
    };
    return el("button", attributes, symbols[index]);
  };
  $("#why-digits").replaceChildren(...indices.map(choiceButton));
}

function showLead(reply) {
  const { why } = reply;
  const [subject, rival] = [why.subject, why.rival].map((index) => quoteClass(reply, index));
  const parts = roundTogether([why.head_start, why.for, why.against], 1);
  const [lead, headStart] = [sum(parts), parts[0]];
  const magnitude = (number) => fixed(Math.abs(number), 1);
  const values = { subject, rival, lead: magnitude(lead) };
  const outcome =
    why.lead >= 0
      ? say("The score of {subject} leads that of the runner-up, {rival}, by {lead}.", values)
      : say("The score of {subject} trails that of the winner, {rival}, by {lead}.", values);
  const start = say("Before there is any ink, {leader} has a head start of {lead}.", {
    leader: headStart < 0 ? rival : subject,
    lead: magnitude(headStart),
  });
  const vote = say("The line network's vote then tipped the answer to {answer}.", {
    answer: quoteClass(reply, reply.answer),
  });
  setText(
    $("#why-words"),
    [outcome, headStart && start, reply.tipped && vote].filter(Boolean).join(" "),
  );
  const labels = [
    say("On a blank image"),
    say("Amber ink, for {subject}", values),
    say("Blue ink, for {rival}", values),
  ];
  $("#why-sum").replaceChildren(
    ...labels.map((label, index) => tableRow([label, signed(parts[index], 1)], { class: "term" })),
    tableRow([say("Lead of {subject} over {rival}", values), signed(lead, 1)], { class: "total" }),
  );
}

/** Colour the ink by each pixel's share. The shares are scaled up to the ink's finer pixels. */
function paintHeatMap({ why, fine_input: fine, input, size }) {
  const { width, height, values: ink } = fine ? decodeTiles(fine) : fromPixels(input, size);
  const shares = decodeTiles(why.shares);
  const zoom = shares.width / width;
  const image = new ImageData(width, height);
  for (let index = 0; index < ink.length; index++) {
    if (!ink[index]) continue;
    const x = ((index % width) + 0.5) * zoom - 0.5;
    const y = (Math.floor(index / width) + 0.5) * zoom - 0.5;
    image.data.set(SHADES[Math.round(interpolate(shares, x, y)) + 127], 4 * index);
    image.data[4 * index + 3] = 2 * ink[index];
  }
  resize($("#heat"), width, height);
  $("#heat").getContext("2d").putImageData(image, 0, 0);
}

/** Return the value at a point between pixels, by bilinear interpolation. */
function interpolate({ values, width }, x, y) {
  let total = 0;
  for (let row = Math.floor(y); row < y + 1; row++) {
    for (let column = Math.floor(x); column < x + 1; column++) {
      const weight = (1 - Math.abs(row - y)) * (1 - Math.abs(column - x));
      total += weight * (values[row * width + column] ?? 0);
    }
  }
  return total;
}
