// The card with the answer, and the small copy of it that stays in view when the card does not.
import { reporting } from "../lib/actions.js";
import { isRefusal, quoted } from "../lib/classes.js";
import { $, setAria, setText } from "../lib/dom.js";
import { say } from "../lib/say.js";
import { fromPixels, paint } from "../lib/tiles.js";
import { toast } from "../lib/toast.js";
import { Answer, heldBack, verdictOf } from "../lib/answer.js";

const MAX_STICKY_LINES = 2;

export function connectResult(state) {
  const answer = new Answer($("#result"), $("#bars"));
  $("#copy").addEventListener("click", reporting(copyAnswer));
  new IntersectionObserver(
    (changes) => state.set({ isAnswerInView: changes.at(-1).intersectionRatio > 0.9 }),
    { threshold: [0, 0.9, 1] },
  ).observe($("#verdict"));

  state.watch(
    ({ reply, isWriting, isAnswerInView }) => {
      const shown = heldBack(reply, isWriting);
      answer.show(shown);
      showInput($("#seen"), reply);
      setText($("#bars-note"), barsNote(reply));
      $("#bars-note").classList.toggle("tipped", Boolean(reply.tipped));
      $("#result").classList.toggle("no-bars", reply.digits.length > 0 && !reply.shares);
      $("#copy").hidden = shown.digits.length < 2 || !shown.text;
      $(".desk").classList.toggle("tall", shown.text.split("\n").length > MAX_STICKY_LINES);
      $("#peek").hidden = isAnswerInView || reply.status === "empty";
      setText($("#peek-text"), shown.text.replaceAll("\n", " "));
      setText($("#peek-verdict"), verdictOf(shown)[0]);
    },
    ["reply", "isWriting", "isAnswerInView"],
  );
  state.watch(
    ({ isBusy, isLate, isWriting, opening, notice }) => {
      setAria($("#result"), { busy: isBusy || isWriting || Boolean(opening) });
      $("#view-draw").classList.toggle("late", isLate || Boolean(opening));
      $("#waiting").hidden = !isLate && !opening;
      setText($("#notice"), notice);
    },
    ["isBusy", "isLate", "isWriting", "opening", "notice"],
  );
}

/** Paints the image that the network was given. */
export function showInput(canvas, { input, size }) {
  paint(canvas, fromPixels(input ?? Array(size[0] * size[1]).fill(0), size));
}

/** Why a panel that looks into the network has nothing to show. */
export function whyNothing({ status, digits, shape }) {
  if (status === "pending") return say("Reading…");
  if (status === "failed") return say("There is nothing to show, since that could not be read.");
  if (!digits.length) return say("Draw something first.");
  const { character } = digits[shape];
  return character === "?"
    ? say("The line network took this for no digit, so the model has no say in it.")
    : say(
        "The line network read this “{character}”, so it has no bars. " +
          "Only digits go through the model.",
        { character },
      );
}

function barsNote(reply) {
  const { digits, shares, outputs, answer, classes, tipped } = reply;
  if (digits.length && !shares) return whyNothing(reply);
  if (tipped) {
    const own = outputs.indexOf(Math.max(...outputs));
    const doubt =
      own === answer
        ? say("Alone, the model would have refused it.")
        : say("Alone, the model leans to {own}.", { own: quoted(reply, own) });
    return say("The line network tipped the marked digit to {answer}. {doubt}", {
      answer: quoted(reply, answer),
      doubt,
    });
  }
  if (digits.length > 1) return say("The bars are for the amber one. Choose another on the pad.");
  if (!isRefusal(reply, 10) || !classes[10]) return "";
  return classes[11]
    ? say("? is “not a digit”, and … is “several digits”")
    : say("? is “not a digit”");
}

async function copyAnswer() {
  // A page that is served over plain HTTP, as in a classroom, has no navigator.clipboard.
  getSelection().selectAllChildren($("#answer"));
  if (!document.execCommand("copy"))
    throw new Error(say("The text is selected: copy it with Ctrl+C."));
  getSelection().removeAllRanges();
  toast(say("Copied."));
}
