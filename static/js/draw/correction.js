// The buttons under the answer that keep a drawing, or a character of it, as an example.
import { once } from "../lib/actions.js";
import { post, remove } from "../lib/api.js";
import { $, $$, setAria, setText } from "../lib/dom.js";
import { say } from "../lib/say.js";
import { toast } from "../lib/toast.js";
import { around } from "../lib/drawing.js";

const WIDEST_DIGIT = 1.1; // its width over its height

export function connectCorrection(state) {
  for (const button of $$("#scope button")) {
    button.addEventListener("click", () => state.set({ scope: button.value }));
  }
  for (const button of $$("#labels button")) {
    button.addEventListener(
      "click",
      once(() => keep(state.now, Number(button.value))),
    );
  }
  state.watch(show, ["reply", "scope", "shape", "isLate"]);
}

/** Until the visitor says, ink that is no wider than one digit is taken to be one. */
function scopeOf({ scope, shape, reply }) {
  if (reply.digits.length < 2) return "whole";
  const [, , width, height] = around(reply.digits.map(({ box }) => box));
  const isOneLine = !reply.text.includes("\n") || reply.digits.length === 2;
  const looksWhole = shape === null && isOneLine && width < WIDEST_DIGIT * height;
  return scope ?? (looksWhole ? "whole" : "part");
}

function show(now) {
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

async function keep(now, label) {
  const { drawing, model, shape } = now.reply;
  if (now.isLate) throw new Error(say("Wait for the answer to this drawing first."));
  const example = { ...drawing.body, shape: scopeOf(now) === "whole" ? null : shape };
  const { id, replaced } = await post("lab/examples", { ...example, label }, { model });
  if (replaced !== null) {
    return toast(
      say("Kept as an example of {label}, in place of {replaced}.", { label, replaced }),
    );
  }
  const undo = () => remove(`lab/examples/${encodeURIComponent(id)}`);
  toast(say("Kept as an example of {label}. Learn from it under Teach.", { label }), { undo });
}
