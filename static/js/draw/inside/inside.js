// The inside view: the network's picture, and the closer look that is open under it.
import { heldBack } from "../../lib/answer.js";
import { whyNothing } from "../result.js";
import { $, $$, prefersStillness, setAria, setText } from "../../lib/dom.js";
import { ARROWS, within } from "../../lib/moving.js";
import { say } from "../../lib/say.js";
import { showNeuron } from "./neuron.js";
import { NetworkPicture } from "../../lib/network-picture.js";
import { showPreparation } from "./preparation.js";
import { showSoftmax } from "./softmax.js";
import { showWhy } from "./why.js";

/** A unit is [stage, index], and `place` is [y, x] in its map. `why` is a class, or null: the answer. */
export const NO_CHOICES = { chosen: null, place: null, off: [], why: null };

// Each is drawn `from` a field of the state, once that holds what it `needs`.
const PANELS = {
  neuron: { show: showNeuron, from: "closer", needs: "neuron" },
  softmax: { show: showSoftmax, from: "reply", needs: "logits" },
  why: { show: showWhy, from: "closer", needs: "why" },
  preparation: { show: showPreparation, from: "reply", needs: "preparation" },
};

export function connectInside(state) {
  const picture = new NetworkPicture($("#network"));
  const { canvas } = picture;
  let toReveal = null;

  // Just after a change of model, the picture is still the last one's.
  const isCurrent = () => state.now.reply.model === state.now.model;

  function choose(chosen, part) {
    toReveal = part;
    state.set({ chosen, place: null, detail: "neuron" });
    reveal();
  }

  /** Scrolls to the chosen neuron's panel, once that has its size. */
  function reveal() {
    const neuron = state.now.closer?.neuron;
    if (!toReveal || (state.now.reply.input && !neuron)) return;
    const behavior = prefersStillness() ? "auto" : "smooth";
    $(neuron ? toReveal : "#nothing").scrollIntoView({ block: "nearest", behavior });
    toReveal = null;
  }

  function toggleChosen() {
    const { chosen, off } = state.now;
    if (!chosen || chosen[0] === picture.stages.length - 1) return;
    const others = off.filter((unit) => String(unit) !== String(chosen));
    state.set({ off: others.length < off.length ? others : [...off, chosen] });
  }

  canvas.addEventListener("click", (event) => {
    const unit = picture.unitUnder(event);
    if (unit && isCurrent()) choose(unit, "#neuron-top");
  });
  canvas.addEventListener("pointermove", (event) => {
    canvas.style.cursor = picture.unitUnder(event) ? "pointer" : "";
  });
  canvas.addEventListener("keydown", (event) => {
    const move = ARROWS[event.key];
    if (!move && event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    if (!isCurrent()) return;
    if (move || !state.now.chosen)
      choose(moved(state.now.chosen, move, picture.stages), "#neuron-name");
    else toggleChosen();
  });
  for (const button of $$("[data-detail]")) {
    const { detail } = button.dataset;
    button.addEventListener("click", () =>
      state.set({ detail: detail === state.now.detail ? "" : detail }),
    );
  }
  $("#temperature").addEventListener("input", ({ target }) =>
    state.set({ temperature: target.valueAsNumber }),
  );
  $("#switch").addEventListener("click", toggleChosen);
  $("#restore").addEventListener("click", () => state.set({ off: [] }));

  state.watch(
    ({ reply, isWriting, chosen, off }) => {
      picture.show(heldBack(reply, isWriting), { chosen, off });
      $("#restore").hidden = !off.length;
      setText($("#restore"), say("Switch {n} back on", { n: off.length }));
    },
    ["reply", "isWriting", "chosen", "off"],
  );
  state.watch(
    ({ reply, detail, chosen }) => {
      if (detail !== "neuron" || !reply.input || !isCurrent()) return;
      // The model of this name may have been replaced by one that has no such neuron.
      const isGone = chosen && !(chosen[1] < picture.stages[chosen[0]]?.tiles.count);
      if (!chosen || isGone) state.set({ chosen: brightest(picture.stages[1].tiles), place: null });
    },
    ["reply", "detail"],
  );
  state.watch(() => showDetail(state.now), ["reply", "closer", "detail"]);
  for (const [name, { show, from, needs }] of Object.entries(PANELS)) {
    const showIfOpen = (now) => now.detail === name && now[from]?.[needs] && show(state);
    state.watch(showIfOpen, [from, "detail", "temperature"]);
  }
  state.watch(reveal, ["reply", "closer"]);
  state.watch(
    ({ isCloserBusy, isCloserLate }) => {
      setAria($(".details"), { busy: isCloserBusy });
      $(".details").classList.toggle("late", isCloserLate);
    },
    ["isCloserBusy", "isCloserLate"],
  );
}

/** Opens the panel once it has something to show, and until then says why it has not. */
function showDetail(now) {
  const { detail, reply, closer } = now;
  const isOpen = Object.hasOwn(PANELS, detail);
  const isReady = isOpen && Boolean(now[PANELS[detail].from]?.[PANELS[detail].needs]);
  for (const name of Object.keys(PANELS)) {
    setAria($(`[data-detail=${name}]`), { expanded: name === detail });
    $(`#detail-${name}`).hidden = name !== detail || !isReady;
  }
  setText(
    $("[data-detail=why]"),
    reply.reads_digits ? say("Why this digit") : say("Why this class"),
  );
  $("#nothing").hidden = !isOpen || isReady;
  const waiting = closer?.failure ?? say("Working it out…");
  setText($("#nothing"), reply.input ? waiting : whyNothing(reply));
}

function brightest({ values, width, height }) {
  return [1, Math.floor(values.indexOf(Math.max(...values)) / (width * height))];
}

function moved(unit, move, stages) {
  if (!unit) return [1, 0];
  const stage = within(unit[0] + move[0], 1, stages.length - 1);
  const { count } = stages[stage].tiles;
  return [stage, (Math.min(unit[1], count - 1) + move[1] + count) % count];
}
