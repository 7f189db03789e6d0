// Shows a reply of /inspect in words, with its bars.
import { isRefusal, showBars } from "./classes.js";
import { $, el, setText } from "./dom.js";
import { percent } from "./format.js";
import { plural, say } from "./say.js";

export const MIN_OK_CONFIDENCE = 0.8; // A person should look at anything with a lower confidence.
const NO_MODEL = { classes: [..."0123456789"], reads_digits: true, size: [28, 28], layers: [] };

/** Return a reply that only describes the model. `status` is "empty", "pending" or "failed". */
export function withoutAnswer(reply, status, error = "") {
  const { model, classes, reads_digits, size, layers } = reply ?? NO_MODEL;
  return { model, classes, reads_digits, size, layers, status, error, text: "", digits: [] };
}

/** Return the reply to show. Half a digit is often no digit, so a refusal waits for the pen. */
export function hideEarlyRefusal(reply, isDrawing) {
  if (!isDrawing || !["partial", "not_a_digit"].includes(reply.status)) return reply;
  const shares = isRefusal(reply, reply.answer) ? null : reply.shares;
  return { ...reply, status: "pending", text: "", shares };
}

/** Fills the `.answer` and `.verdict` inside one element, and a list of bars. */
export class Answer {
  #reply = null;

  constructor(container, bars) {
    Object.assign(this, { text: $(".answer", container), verdict: $(".verdict", container), bars });
    this.show(withoutAnswer(null, "empty"));
  }

  /** Show a reply of /inspect. */
  show(reply, { isDrawing = false } = {}) {
    const shown = (this.#reply = hideEarlyRefusal(reply, isDrawing));
    const lines = shown.text.split("\n");
    showText(this.text, shown);
    this.text.classList.toggle("unknown", shown.status === "unsure" && !shown.reads_digits);
    this.text.classList.toggle("long", shown.text.length > 4 || lines.length > 1);
    this.text.classList.toggle("page", shown.text.length > 24 || lines.length > 2);
    const [headline, detail] = verdictOf(shown);
    if (this.verdict.textContent !== headline + detail) {
      this.verdict.replaceChildren(el("strong", {}, headline), detail);
    }
    showBars(this.bars, shown);
  }

  /** Show an error in place of the answer. */
  fail(message) {
    this.show(withoutAnswer(this.#reply, "failed", message));
  }
}

/** Return the numbers that deserve a mark. A lone number needs none, and nor does a word. */
export function doubtfulNumbers({ text, numbers = [] }) {
  const isDoubtful = (number) => number.confidence < MIN_OK_CONFIDENCE && /\d/.test(number.text);
  return text && numbers.length > 1 ? numbers.filter(isDoubtful) : [];
}

function showText(holder, reply) {
  const doubtful = new Set(doubtfulNumbers(reply));
  if (!doubtful.size && !$("mark", holder)) return setText(holder, reply.text);
  // With the spaces and line breaks kept, every second part of the text is a number.
  const parts = reply.text
    .split(/(\s)/)
    .map((part, at) => (doubtful.has(reply.numbers?.[at / 2]) ? el("mark", {}, part) : part));
  const marked = holder.cloneNode();
  marked.append(...parts.filter(Boolean));
  marked.normalize();
  // Unchanged text is left alone, or a screen reader would say it again.
  if (!marked.isEqualNode(holder)) holder.replaceChildren(...marked.childNodes);
}

/** Return a probability in words. Rounding must never make it look like certainty. */
export const formatConfidence = (share) =>
  share < 0.9995
    ? say("{share} sure", { share: percent(share) })
    : say("Over {share} sure", { share: percent(0.999) });

/** Return a headline for a reply, and a sentence to go under it. */
export function verdictOf(reply) {
  const { status, error, confidence, digits, shares, answer, drawing } = reply;
  if (status === "empty" && drawing?.isPicture) {
    return [say("No writing was found"), say("The picture is blank, or its ink is too faint.")];
  }
  const doubts = doubtfulNumbers(reply).length;
  if (doubts && reply.numbers.length > 2) {
    const headline = plural("{n} number to check", "{n} numbers to check", doubts);
    return [headline, say("The doubtful ones are marked.")];
  }
  const byStatus = {
    empty: [say("Nothing to read yet"), say("The bars will follow your pen.")],
    pending: [say("Reading…"), ""],
    failed: [say("That could not be read"), error],
    not_a_digit: [say("That is not a digit"), say("It looks like a doodle or a letter.")],
    partial: [say("Partly read"), say("Each ? is a mark that is no digit.")],
  };
  if (status in byStatus) return byStatus[status];
  const isSingleDigit = digits.length === 1 && shares;
  const headline = formatConfidence(isSingleDigit ? shares[answer] : confidence);
  if (status === "unsure" && reply.reads_digits === false) {
    return [
      say("It may be none of these"),
      say("Its best guess is only {sure}.", { sure: headline }),
    ];
  }
  if (status === "unsure") return [headline, say("This is only its best guess.")];
  return [headline, isSingleDigit ? "" : say("that all of it is right")];
}
