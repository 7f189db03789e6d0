// The inside view: the picture of the network, and the panel that is open under it.
import { hideEarlyRefusal } from "../../lib/answer.js";
import { $, $$, ARROWS, clamp, prefersReducedMotion, setAria, setText } from "../../lib/dom.js";
import { NetworkPicture } from "../../lib/network-picture.js";
import { say } from "../../lib/say.js";
import { titleOf } from "../models.js";
import { explainEmptyPanel } from "../result.js";
import { showNeuron } from "./neuron.js";
import { showPreparation } from "./preparation.js";
import { showSoftmax } from "./softmax.js";
import { showWhy } from "./why.js";

/** What the visitor can choose in the network. A unit is a neuron or a map, as [stage, index]. */
export const NO_CHOICES = {
  chosen: null, // the unit whose arithmetic is shown
  place: null, // [y, x] in the chosen map, or null for its most active place
  off: [], // the units that are switched off
  why: null, // the class to explain, or null for the answer
};

// A panel can be shown once the state's `source` field holds the value that it `needs`.
const PANELS = {
  neuron: { show: showNeuron, source: "closer", needs: "neuron" },
  softmax: { show: showSoftmax, source: "reply", needs: "logits" },
  why: { show: showWhy, source: "closer", needs: "why" },
  preparation: { show: showPreparation, source: "reply", needs: "preparation" },
};

/** Connect the inside view to the Draw view's state. */
export function connectInside(state) {
  const picture = new NetworkPicture($("#network"));
  drawNetwork(state, picture);
  connectPanels(state);
  connectChoosing(state, picture);
}

/** Return whether the picture shows the chosen model. Just after a change, it does not yet. */
const isCurrent = ({ reply, model }) => reply.model === model;

function drawNetwork(state, picture) {
  state.watch(
    ({ reply, isWriting, chosen, off }) => {
      picture.show(hideEarlyRefusal(reply, isWriting), { chosen, off });
      $("#restore").hidden = !off.length;
      setText($("#restore"), say("Switch {n} back on", { n: off.length }));
    },
    ["reply", "isWriting", "chosen", "off"],
  );
}

/** Let the visitor choose a unit with the pointer or the keys, and switch it off or on. */
function connectChoosing(state, picture) {
  const { canvas } = picture;
  let scrollTarget = null;

  function choose(unit, target) {
    scrollTarget = target;
    state.set({ chosen: unit, place: null, detail: "neuron" });
    scrollWhenReady();
  }

  // The panel has its full height only once its neuron has arrived.
  function scrollWhenReady() {
    const neuron = state.now.closer?.neuron;
    if (!scrollTarget || (state.now.reply.input && !neuron)) return;
    const behavior = prefersReducedMotion() ? "auto" : "smooth";
    $(neuron ? scrollTarget : "#nothing").scrollIntoView({ block: "nearest", behavior });
    scrollTarget = null;
  }

  function toggleChosen() {
    const { chosen, off } = state.now;
    if (!chosen || chosen[0] === picture.stages.length - 1) return; // Outputs always stay on.
    const others = off.filter((unit) => String(unit) !== String(chosen));
    state.set({ off: others.length < off.length ? others : [...off, chosen] });
  }

  canvas.addEventListener("click", (event) => {
    const unit = picture.unitUnder(event);
    if (unit && isCurrent(state.now)) choose(unit, "#neuron-top");
  });
  canvas.addEventListener("pointermove", (event) => {
    canvas.style.cursor = picture.unitUnder(event) ? "pointer" : "";
  });
  canvas.addEventListener("keydown", (event) => {
    const step = ARROWS[event.key];
    if (!step && event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    if (!isCurrent(state.now)) return;
    const { chosen } = state.now;
    if (chosen && !step) toggleChosen();
    else choose(chosen ? neighbour(chosen, step, picture.stages) : [1, 0], "#neuron-name");
  });
  $("#switch").addEventListener("click", toggleChosen);
  $("#restore").addEventListener("click", () => state.set({ off: [] }));

  // The neuron panel always needs a unit. The chosen one may be gone if the model was replaced.
  state.watch(
    ({ reply, detail, chosen }) => {
      if (detail !== "neuron" || !reply.input || !isCurrent(state.now)) return;
      const exists = chosen && chosen[1] < picture.stages[chosen[0]]?.tiles.count;
      if (!exists) state.set({ chosen: [1, mostActiveUnit(picture.stages[1].tiles)], place: null });
    },
    ["reply", "detail", "chosen"],
  );
  state.onChange(scrollWhenReady, ["reply", "closer"]);
}

function mostActiveUnit({ values, width, height }) {
  const peak = values.reduce((a, b) => Math.max(a, b));
  return Math.floor(values.indexOf(peak) / (width * height));
}

/** Return the unit that an arrow key leads to: across to another stage, or down within one. */
function neighbour([stage, index], [across, down], stages) {
  const newStage = clamp(stage + across, 1, stages.length - 1);
  const { count } = stages[newStage].tiles;
  return [newStage, (Math.min(index, count - 1) + down + count) % count];
}

function connectPanels(state) {
  for (const button of $$("[data-detail]")) {
    const { detail } = button.dataset;
    button.addEventListener("click", () =>
      state.set({ detail: detail === state.now.detail ? "" : detail }),
    );
  }
  $("#temperature").addEventListener("input", ({ target }) =>
    state.set({ temperature: target.valueAsNumber }),
  );

  state.watch(revealOpenPanel, ["reply", "closer", "detail", "compare"]);
  for (const [name, { show, source }] of Object.entries(PANELS)) {
    const showIfOpen = (now) => now.detail === name && isReady(now) && show(state);
    state.watch(showIfOpen, [source, "detail", "temperature", "compare"]);
  }
  state.watch(
    ({ isCloserBusy, isCloserLate }) => {
      setAria($(".details"), { busy: isCloserBusy });
      $(".details").classList.toggle("late", isCloserLate);
    },
    ["isCloserBusy", "isCloserLate"],
  );
}

/** Return whether the open panel has something to show. */
function isReady(now) {
  const { source, needs } = PANELS[now.detail];
  return Boolean(now[source]?.[needs]);
}

/** Reveal the open panel if it is ready, or else say why it is not. */
function revealOpenPanel(now) {
  const { detail, reply, closer, model, compare } = now;
  const isOpen = Object.hasOwn(PANELS, detail);
  const isShown = isOpen && isReady(now);
  for (const name of Object.keys(PANELS)) {
    setAria($(`[data-detail=${name}]`), { expanded: name === detail });
    $(`#detail-${name}`).hidden = name !== detail || !isShown;
  }
  const whyTitle = reply.reads_digits ? say("Why this digit") : say("Why this class");
  setText($("[data-detail=why]"), whyTitle);

  $("#nothing").hidden = !isOpen || isShown;
  const waiting = closer?.failure ?? say("Working it out…");
  setText($("#nothing"), reply.input ? waiting : explainEmptyPanel(reply));

  $("#detail-model").hidden = !isShown || !compare || compare === model;
  const titles = { model: titleOf(reply.model ?? model), rival: titleOf(compare) };
  setText(
    $("#detail-model"),
    say("This looks into {model}. To look into {rival}, choose it under Model.", titles),
  );
}
