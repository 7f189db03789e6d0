// Robustness: charts the accuracy of up to three models as the test images are changed more and
// more, and shows how each model reads the drawing after the same change.
import { get, OfflineError, LONG_TIMEOUT, post } from "../lib/api.js";
import { chart, swatch } from "../lib/chart.js";
import { $, $$, el, setAria, setOptions, setText } from "../lib/dom.js";
import { fixed, signed } from "../lib/format.js";
import { say } from "../lib/say.js";
import { fromPixels, paint } from "../lib/tiles.js";
import {
  ACCURACY_AXIS,
  describeAnswer,
  describeSample,
  refusalNote,
  setSlider,
  TESTING,
  unpackImages,
  wholePercent,
} from "./common.js";
import { keepUpdated } from "./requests.js";

export const TWINS = {
  "twin:plain": say("Twin without augmentation"),
  "twin:augmented": say("Twin with augmentation"),
};
const OTHER_MODELS = ["second", "third"]; // These fields of the state name the models to compare.
const FIELDS = ["change", ...OTHER_MODELS];

// `setting` is the change's name in a recipe's augmentation, and `formatSetting` writes its range.
const CHANGES = {
  rotation: {
    name: say("Rotation"),
    axis: say("turned clockwise"),
    format: (degrees) => `${fixed(degrees, 0)}°`,
    defaultAmount: 30,
    setting: "rotate",
    formatSetting: (degrees) => `±${fixed(degrees, 0)}°`,
  },
  shift: {
    name: say("Shift"),
    axis: say("pixels to the right"),
    format: (pixels) => signed(pixels, 0),
    defaultAmount: 4,
    setting: "shift",
    formatSetting: (pixels) => `±${fixed(pixels, 1)} px`,
  },
  scale: {
    name: say("Scale"),
    axis: say("size"),
    format: wholePercent,
    defaultAmount: 1.4,
    setting: "scale",
    formatSetting: (log) => `${wholePercent(Math.exp(-log))}–${wholePercent(Math.exp(log))}`,
  },
  noise: {
    name: say("Noise"),
    axis: say("deviation, as a share of white"),
    format: wholePercent,
    defaultAmount: 0.2,
  },
  pen: {
    name: say("Pen width"),
    axis: say("pixels wider"),
    format: (pixels) => signed(pixels, 1),
    defaultAmount: 2,
    setting: "pen",
    formatSetting: (pixels) => `±${fixed(pixels, 1)} px`,
  },
};

const changeKey = ({ change }) => (Object.hasOwn(CHANGES, change) ? change : "rotation");

export function connectRobustness(state) {
  connectChoices(state);
  connectChart(state);
  connectChangedDrawing(state);
}

/** Connect the buttons that choose the change, and the legend's lists that choose the models. */
function connectChoices(state) {
  const choose = (changes) => state.set(changes, { asNewPage: true });
  const buttons = Object.entries(CHANGES).map(([change, { name }]) =>
    el("button", { value: change, onclick: () => choose({ change }) }, name),
  );
  $("#changes").append(...buttons);
  $$("#contenders li").forEach((entry, series) => entry.prepend(swatch(series)));
  for (const field of OTHER_MODELS) {
    $(`#${field}-model`).onchange = ({ target }) => choose({ [field]: target.value });
  }

  function showChoices(now) {
    if (!now.info) return;
    for (const button of buttons) setAria(button, { pressed: button.value === changeKey(now) });
    const models = comparedModels(now);
    setText($("#contenders b"), models[0].name);
    OTHER_MODELS.forEach((field, index) => {
      const chosen = models.find(({ series }) => series === index + 1)?.model ?? "";
      setOptions($(`#${field}-model`), [["", say("none")], ...comparableModels(now)], chosen);
    });
    const hasTwins = Object.keys(TWINS).every((twin) => models.some(({ model }) => model === twin));
    setText($("#twins-words"), whatToNotice(changeKey(now), hasTwins));
  }
  state.watch(showChoices, ["info", "choices", ...FIELDS]);
}

function connectChart(state) {
  /** Draw the curves that have arrived, and return the words for what they were measured on. */
  function drawCurves(replies, requested) {
    const change = CHANGES[changeKey(requested)];
    const lines = replies.filter(({ points }) => points);
    const samples = new Set(lines.map(({ count }) => describeSample(requested.info, count)));
    const note = [...samples].join("; ");
    $("#robustness-chart").hidden = !lines.length;
    if (!lines.length) return note;
    chart($("#robustness-chart"), lines, {
      ...ACCURACY_AXIS,
      title: say("Robustness: {change}", { change: change.name }),
      note,
      xLabel: change.axis,
      xRange: [lines[0].points[0][0], lines[0].points.at(-1)[0]],
      xFormat: change.format,
      onPoint: (amount) => amount !== null && setAmount(state, amount),
    });
    return note;
  }

  keepUpdated(state, {
    part: "robustness",
    elements: "#robustness-chart",
    fields: FIELDS,
    retryAfter: "#robustness-words",
    hasFailures: (replies) => replies.some(({ error }) => error),
    request(now) {
      setText($("#robustness-words"), TESTING);
      const test = (query) => get("lab/explore/robustness", query, LONG_TIMEOUT);
      const requests = now.info.sample ? requestForEachModel(now, test) : [];
      const arrived = [];
      // Each curve is drawn as it arrives, because the twins may have yet to be trained.
      return Promise.all(
        requests.map(async (request, index) => {
          arrived[index] = await request;
          drawCurves(arrived, now);
          return arrived[index];
        }),
      );
    },
    show(replies, requested) {
      const change = CHANGES[changeKey(requested)];
      $$("#contenders .note").forEach((note, index) => {
        const reply = replies.find(({ series }) => series === index);
        note.classList.toggle("error", Boolean(reply?.error));
        setText(note, reply?.error ?? describeAugmentation(reply?.augmentation, change));
      });
      const sample = drawCurves(replies, requested);
      setText($("#robustness-words"), sample && `${sample}. ${refusalNote(requested.info)}`);
    },
  });
}

/** The server changes the drawing by every amount at once, so the picture can follow the pointer. */
function connectChangedDrawing(state) {
  let shown = null;

  function showAmount() {
    for (const child of $("#beside-robustness").children) child.hidden = !shown;
    if (!shown) return;
    const { key, size, replies, amounts, images } = shown;
    const [change, wanted] = [CHANGES[key], state.now.amounts[key]];
    const index = amounts.indexOf(amounts.includes(wanted) ? wanted : change.defaultAmount);
    $("#amount").max = amounts.length - 1;
    setText($("#beside-robustness .dial span"), change.name);
    setSlider($("#amount"), index, change.format(amounts[index]));
    paint($("#changed"), fromPixels(images[index], size));
    const answers = replies.map((reply) =>
      el(
        "li",
        { class: "reading", title: reply.name },
        swatch(reply.series),
        el("span", { class: "unseen" }, `${reply.name}: `),
        describeAnswer(reply, reply.readings[index]),
      ),
    );
    $("#changed-answers").replaceChildren(...answers);
  }

  keepUpdated(state, {
    part: "robustness",
    elements: "#beside-robustness",
    fields: [...FIELDS, "input"],
    request(now) {
      const read = (query) => post("lab/explore/robustness", now.input.body, query, LONG_TIMEOUT);
      return Promise.all(now.input ? requestForEachModel(now, read) : []);
    },
    show(allReplies, requested) {
      const { size } = requested.info;
      const replies = allReplies.filter(({ readings }) => readings);
      shown = replies.length > 0 && {
        key: changeKey(requested),
        size,
        replies,
        amounts: replies[0].amounts,
        images: unpackImages(replies[0].pixels, size),
      };
      showAmount();
    },
  });
  state.watch(showAmount, ["amounts"]);
  $("#amount").oninput = ({ target }) => setAmount(state, shown.amounts[target.value]);
}

function setAmount(state, amount) {
  state.set({ amounts: { ...state.now.amounts, [changeKey(state.now)]: amount } });
}

/** Return the models that can be tested on the same images, as [value, name] pairs. */
function comparableModels({ info, choices }) {
  return [...Object.entries(TWINS), ...choices].filter(([model]) =>
    info.comparable.includes(model),
  );
}

/** Return the chosen models as { model, name, series }, less any that cannot be compared. */
function comparedModels(now) {
  const names = new Map(comparableModels(now));
  return [now.info.model, ...OTHER_MODELS.map((field) => now[field])]
    .map((model, series) => ({ model, series, name: names.get(model) ?? model }))
    .filter(({ model, series }) => series === 0 || names.has(model));
}

/** Return a promise for each compared model, which adds to it either its reply or its `error`. */
function requestForEachModel(now, send) {
  return comparedModels(now).map(async (compared) => {
    try {
      return { ...compared, ...(await send({ model: compared.model, change: changeKey(now) })) };
    } catch (error) {
      if (error instanceof OfflineError) throw error;
      return { ...compared, error: error.message };
    }
  });
}

function whatToNotice(change, hasTwins) {
  if (!hasTwins) return say("A network tends to cope best with what it met in training.");
  if (["noise", "pen"].includes(change)) {
    return say("Neither twin was trained with this change, so augmentation promises nothing here.");
  }
  return say(
    "The twins are one small network, trained with and without turned, shifted and scaled " +
      "images. The gap between their curves is what augmentation buys.",
  );
}

function describeAugmentation(augmentation, { setting, formatSetting }) {
  if (!augmentation) return "";
  const amount = Number(augmentation[setting]);
  return amount
    ? say("augmented by {reach}", { reach: formatSetting(amount) })
    : say("not augmented in this way");
}
