// Shows the answer: on its card, in a small copy that stays in view, and beside a second model's.
import { Answer, hideEarlyRefusal, verdictOf } from "../lib/answer.js";
import { isRefusal, quoteClass } from "../lib/classes.js";
import { $, setAria, setText } from "../lib/dom.js";
import { NetworkPicture } from "../lib/network-picture.js";
import { say } from "../lib/say.js";
import { fromPixels, paint } from "../lib/tiles.js";
import { showingErrors, toast } from "../lib/toast.js";
import { requireCurrentAnswer } from "./asking.js";
import { titleOf } from "./models.js";

const MAX_STICKY_LINES = 2; // With a longer answer, the pad and the card scroll with the page.

/** Keep everything that shows the answer in step with the state. */
export function connectResult(state) {
  const answer = new Answer($("#result"), $("#bars"));
  $("#copy").onclick = showingErrors(() => copyAnswer(state.now));
  new IntersectionObserver(
    (changes) => state.set({ isAnswerInView: changes.at(-1).intersectionRatio > 0.9 }),
    { threshold: [0, 0.9, 1], rootMargin: `${-$(".masthead").offsetHeight}px 0px 0px` },
  ).observe($("#verdict"));

  state.watch(
    ({ reply, isWriting, isAnswerInView }) => {
      const shown = hideEarlyRefusal(reply, isWriting);
      answer.show(shown);
      paintInput($("#seen"), reply);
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
    ({ isBusy, isLate, isWriting, openingFile, notice }) => {
      const isWaiting = isLate || Boolean(openingFile);
      setAria($("#result"), { busy: isBusy || isWriting || isWaiting });
      $("#view-draw").classList.toggle("late", isWaiting);
      $("#waiting").hidden = !isWaiting;
      setText($("#notice"), notice);
    },
    ["isBusy", "isLate", "isWriting", "openingFile", "notice"],
  );
  connectComparison(state);
}

function connectComparison(state) {
  const picture = new NetworkPicture($("#rival-network"));
  const sides = [$("#first"), $("#second")];
  const answers = sides.map((side) => new Answer(side, $(".bars", side)));
  state.watch(
    ({ reply, rival, compare, isWriting }) => {
      $("#comparison").hidden = !compare || !rival;
      if (!compare || !rival) return;
      [reply, rival].forEach((each, index) => {
        answers[index].show(each, { isDrawing: isWriting });
        paintInput($(".seen", sides[index]), each);
        const model = titleOf(each.model);
        const title = index ? say("{model}, below", { model }) : say("{model}, above", { model });
        setText($("h3", sides[index]), title);
      });
      picture.show(hideEarlyRefusal(rival, isWriting));
    },
    ["reply", "rival", "compare", "isWriting"],
  );
}

function paintInput(canvas, { input, size }) {
  paint(canvas, fromPixels(input ?? Array(size[0] * size[1]).fill(0), size));
}

/** Return the reason why a panel that looks into the network has nothing to show. */
export function explainEmptyPanel({ status, digits, shape }) {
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
  if (digits.length && !shares) return explainEmptyPanel(reply);
  if (tipped) {
    const own = outputs.indexOf(Math.max(...outputs));
    const doubt =
      own === answer
        ? say("Alone, the model would have refused it.")
        : say("Alone, the model leans to {own}.", { own: quoteClass(reply, own) });
    return say("The line network tipped the marked digit to {answer}. {doubt}", {
      answer: quoteClass(reply, answer),
      doubt,
    });
  }
  if (digits.length > 1) return say("The bars are for the amber one. Choose another on the pad.");
  if (!isRefusal(reply, 10) || !classes[10]) return "";
  return classes[11]
    ? say("? is “not a digit”, and … is “several digits”")
    : say("? is “not a digit”");
}

function copyAnswer(now) {
  requireCurrentAnswer(now);
  // A page that is served over plain HTTP, as in a classroom, has no navigator.clipboard.
  getSelection().selectAllChildren($("#answer"));
  if (!document.execCommand("copy")) {
    throw new Error(say("The text is selected: copy it with Ctrl+C."));
  }
  getSelection().removeAllRanges();
  toast(say("Copied."));
}
