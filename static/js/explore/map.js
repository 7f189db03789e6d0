// Map: lays the test images out as one layer sees them, and finds the drawing's nearest neighbours.
import { get, LONG_TIMEOUT, post } from "../lib/api.js";
import { $, clamp, el, setStyle, setText } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { makePointable } from "../lib/interaction.js";
import { saveMenu } from "../lib/saving.js";
import { say } from "../lib/say.js";
import {
  describeSample,
  imageButton,
  layerName,
  lookInside,
  setSlider,
  testImage,
} from "./common.js";
import { keepUpdated } from "./requests.js";
import { classColour, dot, mapPicture, Scatter } from "./scatter.js";

const MS_PER_LAYER = 1500;

const lastLayer = (info) => info.layers.length - 1;
const currentLayer = ({ info, layer }) => clamp(Math.round(layer), 0, lastLayer(info));
const mapQuery = (now) => ({ model: now.info.model, layer: currentLayer(now) });
const classesIn = ({ labels }) => [...new Set(labels)].sort((a, b) => a - b);

export function connectMap(state) {
  const scatter = new Scatter($("#map"));
  let shown = null;
  let nextLayerTimer;

  keepUpdated(state, {
    part: "map",
    elements: "#atlas",
    fields: ["layer"],
    retryAfter: "#map-words",
    request: (now) => now.info.sample && get("lab/explore/map", mapQuery(now), LONG_TIMEOUT),
    show(reply, requested, error) {
      const { info } = requested;
      shown = reply && { ...reply, info, layer: currentLayer(requested) };
      $("#map").hidden = menu.hidden = !reply;
      setText($("#map-words"), reply ? describeMap(shown) : error);
      state.set({ pointed: null, ...(!reply && { isPlaying: false }) });
      if (!reply) return;
      scatter.show(info, reply.places);
      const entry = (index) =>
        el("li", { style: { "--ink": classColour(index) } }, info.classes[index]);
      $("#map-key").replaceChildren(...classesIn(info.sample).map(entry));
      scheduleNextLayer();
    },
  });

  keepUpdated(state, {
    part: "map",
    elements: "#beside-map",
    fields: ["layer", "input"],
    request(now) {
      if (!now.info.sample || !now.input) return;
      return post("lab/explore/map", now.input.body, mapQuery(now), LONG_TIMEOUT);
    },
    show(reply, { info }) {
      scatter.showDrawing(reply && { ...reply, sample: info.sample });
      $("#beside-map h3").hidden = !reply;
      const neighbour = (index) => {
        const label = info.sample.labels[index];
        const name = el("span", { style: { "--ink": classColour(label) } }, info.classes[label]);
        return imageButton(info, testImage(info, index), name);
      };
      $("#neighbours").replaceChildren(...(reply?.neighbours ?? []).map(neighbour));
    },
  });

  function scheduleNextLayer() {
    clearTimeout(nextLayerTimer);
    if (!state.now.isPlaying || !shown) return;
    if (shown.layer === lastLayer(shown.info)) return state.set({ isPlaying: false });
    nextLayerTimer = setTimeout(() => state.set({ layer: shown.layer + 1 }), MS_PER_LAYER);
  }

  $("#map-play").onclick = () => {
    if (state.now.isPlaying) return state.set({ isPlaying: false });
    const next = (currentLayer(state.now) + 1) % state.now.info.layers.length;
    state.set({ isPlaying: true, layer: next });
  };
  $("#map-layer").oninput = ({ target }) =>
    state.set({ layer: target.valueAsNumber, isPlaying: false });
  state.onChange(() => state.set({ isPlaying: false }), ["part", "model"]);
  state.watch(
    ({ isPlaying }) => {
      clearTimeout(nextLayerTimer);
      setText($("#map-play"), isPlaying ? say("Pause") : say("Play the layers"));
    },
    ["isPlaying"],
  );
  state.watch(
    (now) => {
      if (!now.info) return;
      $("#map-layer").max = lastLayer(now.info);
      setSlider($("#map-layer"), currentLayer(now), layerName(now.info, currentLayer(now)));
    },
    ["info", "layer"],
  );

  connectPointer(state, scatter, () => shown.info);
  const menu = saveMenu(() => mapFigure(shown));
  $("#map-foot").append(Object.assign(menu, { hidden: true }));
}

/** Let the visitor open an image. A finger cannot hover, so its first tap only highlights one. */
function connectPointer(state, scatter, shownInfo) {
  const [canvas, tip] = [$("#map"), $("#map-tip")];
  const openPointed = () => {
    const { pointed } = state.now;
    if (pointed !== null) lookInside(shownInfo(), testImage(shownInfo(), pointed));
  };
  let pointedAtPress;
  makePointable(canvas, say("The map. The arrow keys choose an image, and Enter looks inside."), {
    onPoint: (x, y) => state.set({ pointed: scatter.imageAt(x, y) }),
    onArrow: (...step) => state.set({ pointed: scatter.imageBeside(state.now.pointed, ...step) }),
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
      scatter.highlight(pointed);
      tip.hidden = pointed === null;
      if (tip.hidden) return;
      const { classes, sample } = shownInfo();
      tip.replaceChildren(el("b", {}, classes[sample.labels[pointed]]), " ", say("Look inside"));
      const [x, y] = scatter.positionOf(pointed);
      const left = clamp(x - tip.offsetWidth / 2, 0, canvas.clientWidth - tip.offsetWidth);
      const top = y > 70 ? y - 28 - tip.offsetHeight : y + 28;
      setStyle(tip, { left: `${left}px`, top: `${top}px` });
    },
    ["pointed"],
  );
}

const describeMap = ({ info, alike }) =>
  say("{images}. At this layer, {share} have a nearest neighbour of their own class.", {
    images: describeSample(info),
    share: percent(alike),
  });

function mapFigure(shown) {
  const { info, layer, places } = shown;
  const { labels } = info.sample;
  return {
    title: say("Map of {model}: {layer}", { model: info.name, layer: layerName(info, layer) }),
    note: describeMap(shown),
    picture: mapPicture(places, labels),
    legend: classesIn(info.sample).map((index) => ({
      name: info.classes[index],
      sample: dot(index),
    })),
    rows: [
      [say("class"), "x", "y"],
      ...places.map((place, index) => [info.classes[labels[index]], ...place]),
    ],
  };
}
