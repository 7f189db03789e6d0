// Marks each character of a number on the pad. Choosing one shows its bars and its activations.
import { doubtfulNumbers } from "../lib/answer.js";
import { $, $$, boxStyle, el } from "../lib/dom.js";
import { say } from "../lib/say.js";
import { contains, middleOf } from "./cells.js";

const MIN_TAG_DISTANCE = 0.055; // as a fraction of the pad's width
const TAG_HEIGHT = 0.14; // A character nearer to the pad's top than this has its tag below it.
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

/** Keep the marks in step with the reply, and let clicks and arrow keys choose among them. */
export function connectMarks(state) {
  const holder = $("#outlines");
  // A page may have hundreds of marks, so together they are one stop for the Tab key.
  holder.addEventListener("keydown", (event) => {
    const buttons = $$("button", holder);
    const next = event.key in STEPS && buttons[buttons.indexOf(event.target) + STEPS[event.key]];
    if (!next) return;
    event.preventDefault();
    next.focus();
    next.click();
  });

  state.watch(
    ({ reply, isWriting }) => {
      const characters = reply.digits.length > 1 ? reply.digits : [];
      const boxes = characters.map((character) => reply.drawing.relativeBox(character.box));
      const hasTags = !reply.drawing?.isPicture && hasRoomForTags(boxes);
      const marks = characters.map(({ character }, index) => {
        if (isWriting && character === "?") return "";
        const isChosen = index === reply.shape;
        const kinds = {
          chosen: isChosen,
          refused: character === "?",
          high: boxes[index][1] < TAG_HEIGHT,
        };
        const name = character === "?" ? say("not a digit") : character;
        const button = {
          "aria-pressed": isChosen,
          "aria-label": say("Shape {n}: {name}", { n: index + 1, name }),
          "data-key": index,
          title: character,
          tabindex: isChosen ? 0 : -1,
          onclick: () => state.set({ shape: index }),
        };
        const classes = ["outline", ...Object.keys(kinds).filter((kind) => kinds[kind])];
        return el(
          "div",
          { class: classes.join(" "), style: boxStyle(...boxes[index]) },
          el("button", button, hasTags ? character : ""),
        );
      });
      holder.className = hasTags ? "tagged" : "light";
      holder.replaceChildren(...doubtMarks(reply), ...marks);
    },
    ["reply", "isWriting"],
  );
}

/** Return a mark for each doubtful number on a picture. A table marks its own cells. */
function doubtMarks(reply) {
  if (!reply.drawing?.isPicture) return [];
  return doubtfulNumbers(reply)
    .filter((number) => !reply.tables.some((table) => contains(table.box, middleOf(number.box))))
    .map((each) =>
      el("div", { class: "doubt", style: boxStyle(...reply.drawing.relativeBox(each.box)) }),
    );
}

/** Return whether the characters form one line, with room for a tag above each. */
function hasRoomForTags(boxes) {
  const middles = boxes.map(([x, , width]) => x + width / 2);
  const tallest = boxes.reduce((best, next) => (next[3] > best[3] ? next : best), boxes[0]);
  return boxes.every(
    (each, at) =>
      (at === 0 || middles[at] - middles[at - 1] > MIN_TAG_DISTANCE) &&
      each[1] < tallest[1] + 1.1 * tallest[3],
  );
}
