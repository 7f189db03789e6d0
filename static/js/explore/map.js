// The map of the test images at each layer, with the drawing and its nearest neighbours.
import { pointable } from "../learn/parts.js";
import { get, PATIENT, post } from "../lib/api.js";
import { $, el, setStyle, setText } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { within } from "../lib/moving.js";
import { saveMenu } from "../lib/saving.js";
import { say } from "../lib/say.js";
import { keepAsking } from "./asking.js";
import { layerName, onSample, showDial, specimen } from "./parts.js";
import { classColour, dot, mapPicture, Scatter } from "./scatter.js";

const DWELL_MS = 1500; // on each layer, while they are played

const lastLayer = (facts) => facts.layers.length - 1;
const layerOf = ({ facts, layer }) => within(Math.round(layer), 0, lastLayer(facts));
const queryOf = (now) => ({ model: now.facts.model, layer: layerOf(now) });
const classesIn = ({ labels }) => [...new Set(labels)].sort((a, b) => a - b);

export function connectMap(state, open) {
  const scatter = new Scatter($("#map"));
  let shown = null;
  let dwelling;

  keepAsking(state, {
    part: "map",
    holders: "#atlas",
    fields: ["layer"],
    ask: (now) => now.facts.sample && get("lab/explore/map", queryOf(now), PATIENT),
    show(reply, asked, error) {
      const { facts } = asked;
      shown = reply && { ...reply, facts, layer: layerOf(asked) };
      $("#map").hidden = menu.hidden = !reply;
      setText($("#map-words"), reply ? summaryOf(shown) : error);
      state.set({ pointed: null, ...(!reply && { isPlaying: false }) });
      if (!reply) return;
      scatter.show(facts, reply.places);
      const entry = (at) => el("li", { style: { "--ink": classColour(at) } }, facts.classes[at]);
      $("#map-key").replaceChildren(...classesIn(facts.sample).map(entry));
      playOn();
    },
  });

  keepAsking(state, {
    part: "map",
    holders: "#beside-map",
    fields: ["layer", "drawing"],
    ask(now) {
      if (!now.facts.sample || now.drawing.isEmpty) return;
      return post("lab/explore/map", now.drawing.body, queryOf(now), PATIENT);
    },
    show(reply, { facts }) {
      scatter.follow(reply && { ...reply, sample: facts.sample });
      $("#beside-map h3").hidden = !reply;
      const neighbour = (index) => {
        const [pixels, label] = [facts.sample.images[index], facts.sample.labels[index]];
        const name = el("span", { style: { "--ink": classColour(label) } }, facts.classes[label]);
        return specimen(pixels, facts.size, () => open(pixels, facts), name);
      };
      $("#neighbours").replaceChildren(...(reply?.neighbours ?? []).map(neighbour));
    },
  });

  function playOn() {
    clearTimeout(dwelling);
    if (!state.now.isPlaying || !shown) return;
    if (shown.layer === lastLayer(shown.facts)) return state.set({ isPlaying: false });
    dwelling = setTimeout(() => state.set({ layer: shown.layer + 1 }), DWELL_MS);
  }

  $("#map-play").onclick = () => {
    if (state.now.isPlaying) return state.set({ isPlaying: false });
    const next = (layerOf(state.now) + 1) % state.now.facts.layers.length;
    state.set({ isPlaying: true, layer: next });
  };
  $("#map-layer").oninput = ({ target }) =>
    state.set({ layer: target.valueAsNumber, isPlaying: false });
  state.watch(() => state.set({ isPlaying: false }), ["part", "model"]);
  state.watch(
    ({ isPlaying }) => {
      clearTimeout(dwelling);
      setText($("#map-play"), isPlaying ? say("Pause") : say("Play the layers"));
    },
    ["isPlaying"],
  );
  state.watch(
    (now) => {
      if (!now.facts) return;
      $("#map-layer").max = lastLayer(now.facts);
      showDial($("#map-layer"), layerOf(now), layerName(now.facts, layerOf(now)));
    },
    ["facts", "layer"],
  );

  connectPointer(state, scatter, () => shown.facts, open);
  const menu = saveMenu(() => figureOf(shown));
  $("#map-foot").append(Object.assign(menu, { hidden: true }));
}

/** A mouse points before it clicks. A finger's first tap points, and its second opens. */
function connectPointer(state, scatter, shownFacts, open) {
  const [canvas, tip] = [$("#map"), $("#map-tip")];
  const openPointed = () => {
    const { pointed } = state.now;
    if (pointed !== null) open(shownFacts().sample.images[pointed], shownFacts());
  };
  let pointedAtPress;
  pointable(canvas, say("The map. The arrow keys choose an image, and Enter looks inside."), {
    point: (across, down) => state.set({ pointed: scatter.imageAt(across, down) }),
    nudge: (...step) => state.set({ pointed: scatter.imageBeside(state.now.pointed, ...step) }),
    onHover: true,
  });
  canvas.onpointerdown = () => (pointedAtPress = state.now.pointed);
  canvas.onclick = () => pointedAtPress === state.now.pointed && openPointed();
  canvas.onpointerleave = ({ pointerType }) =>
    pointerType === "mouse" && state.set({ pointed: null });
  canvas.onkeydown = ({ key }) => {
    if (key === "Enter") openPointed();
    if (key === "Escape") state.set({ pointed: null });
  };
  tip.onclick = openPointed;

  state.watch(
    ({ pointed }) => {
      scatter.point(pointed);
      tip.hidden = pointed === null;
      if (tip.hidden) return;
      const { classes, sample } = shownFacts();
      tip.replaceChildren(el("b", {}, classes[sample.labels[pointed]]), " ", say("Look inside"));
      const [x, y] = scatter.whereIs(pointed);
      const left = within(x - tip.offsetWidth / 2, 0, canvas.clientWidth - tip.offsetWidth);
      const top = y > 70 ? y - 28 - tip.offsetHeight : y + 28;
      setStyle(tip, { left: `${left}px`, top: `${top}px` });
    },
    ["pointed"],
  );
}

const summaryOf = ({ facts, alike }) =>
  say("{images}. At this layer, {share} have a nearest neighbour of their own class.", {
    images: onSample(facts),
    share: percent(alike),
  });

function figureOf(shown) {
  const { facts, layer, places } = shown;
  const { labels } = facts.sample;
  return {
    title: say("Map of {model}: {layer}", { model: facts.name, layer: layerName(facts, layer) }),
    note: summaryOf(shown),
    picture: mapPicture(places, labels),
    legend: classesIn(facts.sample).map((at) => ({ name: facts.classes[at], sample: dot(at) })),
    rows: [
      [say("class"), "x", "y"],
      ...places.map((place, at) => [facts.classes[labels[at]], ...place]),
    ],
  };
}
