// The buttons under the answer, which keep the drawing or one of its characters as an example.
import { post, remove } from "../lib/api.js";
import { $, $$, setAria, setText } from "../lib/dom.js";
import { boundingBox } from "../lib/drawing.js";
import { say } from "../lib/say.js";
import { ignoringRepeats, toast } from "../lib/toast.js";
import { requireCurrentAnswer } from "./asking.js";

const MAX_DIGIT_ASPECT = 1.1; // One digit is at most this many times as wide as it is tall.

/** Show the buttons whenever there is a digit to correct, and make them keep examples. */
export function connectCorrection(state) {
  for (const button of $$("#scope button")) {
    button.onclick = () => state.set({ scope: button.value });
  }
  for (const button of $$("#labels button")) {
    button.onclick = ignoringRepeats(() => keepExample(state.now, Number(button.value)));
  }
  state.watch(showButtons, ["reply", "scope", "shape"]);
}

/** Return "whole" or "part". Until the visitor says, ink as narrow as one digit counts as one. */
function scopeOf({ scope, shape, reply }) {
  if (reply.digits.length < 2) return "whole";
  const [, , width, height] = boundingBox(reply.digits.map(({ box }) => box));
  const isOneLine = !reply.text.includes("\n") || reply.digits.length === 2;
  const looksWhole = shape === null && isOneLine && width < MAX_DIGIT_ASPECT * height;
  return scope ?? (looksWhole ? "whole" : "part");
}

function showButtons(now) {
  const { digits, shape, reads_digits: readsDigits } = now.reply;
  $("#correct").hidden = !readsDigits || !digits.length;
  $("#scope").hidden = digits.length < 2;
  setText(
    $("#correct-label"),
    digits.length < 2 ? say("Wrong? Keep it as an example of:") : say("Wrong? Keep as an example"),
  );
  const character = digits[shape]?.character;
  setText($("#scope [value=part]"), say("the marked “{character}”", { character }));
  for (const button of $$("#scope button")) {
    setAria(button, { pressed: button.value === scopeOf(now) });
  }
}

async function keepExample(now, label) {
  requireCurrentAnswer(now);
  const { drawing, model, shape } = now.reply;
  const example = { ...drawing.body, shape: scopeOf(now) === "whole" ? null : shape, label };
  const { id, replaced, is_new: isNew } = await post("lab/examples", example, { model });
  if (replaced !== null) {
    toast(say("Kept as an example of {label}, in place of {replaced}.", { label, replaced }));
  } else if (isNew) {
    const undo = () => remove(`lab/examples/${encodeURIComponent(id)}`);
    toast(say("Kept as an example of {label}. Learn from it under Teach.", { label }), { undo });
  } else {
    // Undo here would delete the example that was kept before.
    toast(say("That is already kept as an example of {label}.", { label }));
  }
}
