// A model's classes: the digits and its two ways to refuse, or any that a user named.
import { say } from "./say.js";

const REFUSALS = { 10: "?", 11: "…" };
const MAX_SYMBOL_LETTERS = 2;

export const isRefusal = ({ reads_digits: readsDigits }, index) => readsDigits && index in REFUSALS;

/** A symbol for each class, to fit under a bar or in a disc. Null if some name is too long. */
export function symbolsOf(reply) {
  const symbols = reply.classes.map((name, at) => (isRefusal(reply, at) ? REFUSALS[at] : name));
  return symbols.every((symbol) => [...symbol].length <= MAX_SYMBOL_LETTERS) ? symbols : null;
}

/** A class's name as it stands in a sentence. */
export function quoted({ classes }, index) {
  return /^\d$/.test(classes[index]) ? classes[index] : say("“{name}”", { name: classes[index] });
}

/** The indices of the `most` highest scores, in the classes' own order. */
export function leading(scores, most) {
  const best = [...scores.keys()].sort((a, b) => scores[b] - scores[a]).slice(0, most);
  return best.sort((a, b) => a - b);
}
