// Mistakes: a confusion matrix, and a gallery of the test images in its chosen cell.
import { get, LONG_TIMEOUT } from "../lib/api.js";
import { quoteClass } from "../lib/classes.js";
import { $, el, setText } from "../lib/dom.js";
import { count, percent } from "../lib/format.js";
import { saveMenu } from "../lib/saving.js";
import { say } from "../lib/say.js";
import { describeSample, imageButton, shortName, TESTING } from "./common.js";
import { matrixFigure, prepareMatrix, showMatrix } from "./matrix.js";
import { keepUpdated } from "./requests.js";

export const ALL_ERRORS = { label: -1, answer: -1, pages: 1 };
const IMAGES_PER_PAGE = 48;

const readAs = (label, answer) => say("{label} read as {answer}", { label, answer });

export function connectMistakes(state) {
  const chooseCell = (cell) => state.set({ ...ALL_ERRORS, ...cell }, { asNewPage: true });
  let shown;

  keepUpdated(state, {
    part: "mistakes",
    elements: "#matrix, #gallery",
    fields: Object.keys(ALL_ERRORS),
    retryAfter: "#mistakes-words",
    request({ info, label, answer, pages }) {
      if (!info.sample) return;
      if (info !== shown?.info) setText($("#mistakes-words"), TESTING);
      const query = { model: info.model, label, answer, count: pages * IMAGES_PER_PAGE };
      return get("lab/mistakes", query, LONG_TIMEOUT);
    },
    show(reply, requested, error) {
      const { info } = requested;
      $("#matrix").hidden = $("#gallery").hidden = !reply;
      setText($("#mistakes-words"), reply ? describeScore(info, reply) : error);
      shown = reply && {
        ...prepareMatrix(info, reply.confusion),
        note: describeScore(info, reply),
      };
      if (!reply) return;
      showMatrix(shown, requested, chooseCell);
      showGallery(reply, requested);
    },
  });

  $("#all-errors").onclick = () => chooseCell({});
  $("#more-mistakes").onclick = () => state.set({ pages: state.now.pages + 1 });
  $("#matrix-foot").append(
    saveMenu(() => ({
      title: say("Confusion matrix of {model}", { model: shown.info.name }),
      note: shown.note,
      ...matrixFigure(shown),
    })),
  );
}

const describeScore = (info, reply) =>
  say("{accuracy} right on {images}", {
    accuracy: percent(reply.accuracy, 2),
    images: describeSample(info, reply.count),
  });

function showGallery({ images, matching }, { info, label, answer }) {
  const name = (index) => (index in info.classes ? quoteClass(info, index) : index);
  const subject = label < 0 ? say("Errors") : readAs(name(label), name(answer));
  const total = count(matching);
  setText(
    $("#gallery-title"),
    say("{subject} ({total}), the most confident first", { subject, total }),
  );
  $("#all-errors").hidden = label < 0;
  $("#more-mistakes").hidden = images.length >= matching;
  const button = (image) =>
    imageButton(
      info,
      {
        kind: image.label === image.answer ? "test" : "mistake",
        pixels: image.pixels,
        label: info.classes[image.label],
      },
      readAs(shortName(info, image.label), shortName(info, image.answer)),
      el("small", {}, percent(image.confidence)),
    );
  $("#mistakes").replaceChildren(...images.map(button));
}
