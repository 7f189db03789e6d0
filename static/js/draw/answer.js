// An answer in words, and its bars.
import { $, el, setStyle, setText } from "../lib/dom.js";
import { percent } from "../lib/format.js";

// Half a digit is often no digit, and a 4 or a 5 takes two strokes: so a refusal bides its time.
const REFUSAL_DELAY_MS = 450;

export class Answer {
  #timer;
  #said;

  constructor(words, bars) {
    this.text = $(".answer", words);
    this.verdict = $(".verdict", words);
    this.bars = [..."0123456789", "not a digit"].map((label, index) =>
      el(
        "li",
        { class: index === 10 ? "other" : undefined },
        el("span", { class: "label" }, label),
        el("span", { class: "percent" }),
        el("span", { class: "track" }, el("span", { class: "fill" })),
      ),
    );
    bars.replaceChildren(...this.bars);
    this.show({ status: "empty", digits: [] });
  }

  /** `isDrawing` holds refusals back, and `mayGoOn` delays them. */
  show(reply, { isDrawing = false, mayGoOn = false } = {}) {
    const shape = reply.digits[reply.shape ?? 0];
    const isRefusal = reply.status === "partial" || reply.status === "not_a_digit";
    const conclude = (isFinal) => {
      const isHeld = isRefusal && !isFinal;
      this.#showBars(shape, isHeld);
      if (isHeld) this.#say("", "Reading…", "");
      else this.#say(reply.text ?? "", ...verdictOf(reply));
    };
    clearTimeout(this.#timer);
    conclude(!isDrawing && !mayGoOn);
    if (mayGoOn && !isDrawing) this.#timer = setTimeout(conclude, REFUSAL_DELAY_MS, true);
  }

  fail(message) {
    clearTimeout(this.#timer);
    this.#showBars(null);
    this.#say("", "That could not be read", message);
  }

  #say(text, headline, detail) {
    setText(this.text, text);
    this.text.classList.toggle("long", text.length > 4 || text.includes("\n"));
    if (this.#said === headline + detail) return;
    this.#said = headline + detail;
    this.verdict.replaceChildren(el("strong", {}, headline), detail);
  }

  #showBars(shape, hidesRefusal) {
    const shares = shape ? [...shape.probabilities, hidesRefusal ? 0 : shape.not_a_digit] : [];
    this.bars.forEach((bar, index) => {
      setStyle(bar, { "--share": shares[index] ?? 0 });
      setText($(".percent", bar), percent(shares[index] ?? 0, 0));
      bar.classList.toggle("top", index === shape?.prediction);
    });
  }
}

function verdictOf({ status, confidence, digits }) {
  if (status === "empty") return ["Nothing to read yet", "The bars will follow your pen."];
  if (status === "not_a_digit")
    return ["That is not a digit", "It looks like a doodle or a letter."];
  if (status === "partial") return ["Partly read", "Each ? is a mark that is no digit."];
  const sureness = `${percent(Math.min(confidence, 0.999))} sure`;
  return [sureness, digits.length > 1 ? "Choose a tag to see its bars." : ""];
}
