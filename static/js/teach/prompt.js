// Asks for one drawing after another: draw, Enter, next. The pad never waits for the server.
import { retryWhileOffline, post } from "../lib/api.js";
import { $, el, setAria, setText } from "../lib/dom.js";
import { setPath } from "../lib/drawing-set.js";
import { sum } from "../lib/format.js";
import { say } from "../lib/say.js";
import { toast } from "../lib/toast.js";
import { followDrawing, mountPad, yourDrawing } from "../lib/your-drawing.js";

const GOAL = 10; // So many drawings of each class make a first model that is worth trying.
const SMALL_GOAL = 5; // This takes its place where there are many classes.
const MANY_CLASSES = 6;

/** Connect the prompt, the pad and its buttons. `refresh` fetches the set again. */
export function connectPrompt(state, refresh) {
  const keepButton = $("#keep");
  mountPad($("#set-canvas"));
  followDrawing(state);
  $("#set-undo").onclick = () => yourDrawing.undo();
  $("#set-clear").onclick = () => yourDrawing.clear();
  keepButton.onclick = () => keep(state, refresh);

  // After each stroke the button takes the focus, so that Enter never presses Clear again instead.
  state.onChange(() => keepButton.focus({ preventScroll: true }), ["isPenDown"]);
  addEventListener("keydown", ({ key, target }) => {
    if (key === "Enter" && target === document.body && keepButton.offsetParent) keepButton.click();
  });

  state.watch(showPad, ["drawing"]);
  state.watch((now) => now.set && showPrompt(state), ["set", "sending", "chosenClass"]);
}

/** Return the classes, with the drawings that are on their way counted as `mine` already. */
export function ownProgress({ set, sending }) {
  const isOf = (name) => (each) => each.label === name && each.setName === set.name;
  const goal = set.classes.length < MANY_CLASSES ? GOAL : SMALL_GOAL;
  const classes = set.classes.map((each) => ({
    ...each,
    mine: each.mine + sending.filter(isOf(each.name)).length,
  }));
  return { classes, goal, isReached: classes.every(({ mine }) => mine >= goal) };
}

/** Return the class to ask for: the one that was picked, or else the one with fewest drawings. */
function promptedClass(now) {
  const { classes } = ownProgress(now);
  const fewest = Math.min(...classes.map(({ mine }) => mine));
  return (
    classes.find(({ name }) => name === now.chosenClass) ??
    classes.find(({ mine }) => mine === fewest)
  );
}

async function keep(state, refresh) {
  const { set, drawing, isPenDown } = state.now;
  if (drawing.isEmpty || isPenDown) return;
  const wasReached = ownProgress(state.now).isReached;
  const sent = { setName: set.name, label: promptedClass(state.now).name };
  yourDrawing.clear();
  state.set({ sending: [...state.now.sending, sent], chosenClass: null });
  if (!wasReached && ownProgress(state.now).isReached) {
    $("#set-training").scrollIntoView({ block: "nearest" });
  }
  try {
    const body = { ...drawing.body, label: sent.label };
    await retryWhileOffline(() => post(`${setPath(set.name)}/drawings`, body));
  } catch (error) {
    toast(error.message);
    if (yourDrawing.drawing.isEmpty) yourDrawing.push(drawing);
  }
  sent.hasArrived = true;
  await retryWhileOffline(refresh);
}

function showPad({ drawing }) {
  // With `disabled`, the button would lose the focus, and the next Enter with it.
  setAria($("#keep"), { disabled: drawing.isEmpty });
  setAria($("#set-clear"), { disabled: drawing.isEmpty });
  setAria($("#set-undo"), { disabled: drawing.isEmpty });
}

function showPrompt(state) {
  const { set } = state.now;
  const { classes, goal } = ownProgress(state.now);
  if (!classes.length) return;
  const prompted = promptedClass(state.now);
  const done = sum(classes.map(({ mine }) => Math.min(mine, goal)));
  const isFull = sum(classes.map(({ mine }) => mine)) >= set.limits.mine;
  const isStopped = !set.is_open || isFull;
  $("#set-desk").classList.toggle("stopped", isStopped);
  $("#prompting").hidden = isStopped;
  $("#set-stopped").hidden = !isStopped;
  setText(
    $("#set-stopped"),
    set.is_open
      ? say("At most {most} drawings of yours are kept here. Remove some first.", {
          most: set.limits.mine,
        })
      : say("The collection is closed, so it takes no more drawings."),
  );
  setText($("#prompted"), prompted.name);
  setText(
    $("#prompt-count"),
    say("{part} of {whole}", { part: done, whole: goal * classes.length }),
  );
  $("#prompt-count").hidden = done === goal * classes.length;

  const chip = ({ name, mine }) => {
    const onclick = () => {
      state.set({ chosenClass: name });
      $("#keep").focus({ preventScroll: true });
    };
    const style = { "--share": Math.min(mine / goal, 1) };
    const attributes = { onclick, style, "aria-current": name === prompted.name, "data-key": name };
    return el("button", attributes, el("bdi", {}, name), " ", el("b", {}, String(mine)));
  };
  $("#class-chips").replaceChildren(...classes.map(chip));
}
