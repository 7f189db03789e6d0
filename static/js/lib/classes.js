// Names a model's classes. These are the digits and two ways to refuse, or a user's own classes.
import { say } from "./say.js";

const REFUSALS = { 10: "?", 11: "…" };
const MAX_SYMBOL_LETTERS = 2;

/** Return whether a class is "not a digit" or "several digits". */
export const isRefusal = ({ reads_digits: readsDigits }, index) => readsDigits && index in REFUSALS;

/** Return a symbol for each class that fits under a bar, or null if some name is too long. */
export function classSymbols(reply) {
  const symbols = reply.classes.map((name, at) => (isRefusal(reply, at) ? REFUSALS[at] : name));
  return symbols.every((symbol) => [...symbol].length <= MAX_SYMBOL_LETTERS) ? symbols : null;
}

/** Return a class's name for use in a sentence: in quotation marks, unless it is a digit. */
export function quoteClass({ classes }, index) {
  return /^\d$/.test(classes[index]) ? classes[index] : say("“{name}”", { name: classes[index] });
}

/** Return the indices of the `count` highest scores, in the classes' own order. */
export function topIndices(scores, count) {
  const best = [...scores.keys()].sort((a, b) => scores[b] - scores[a]).slice(0, count);
  return best.sort((a, b) => a - b);
}
