// What the model gets wrong: a confusion matrix whose cells open the images behind them.
import { get, PATIENT } from "../lib/api.js";
import { quoted } from "../lib/classes.js";
import { $, el, setText } from "../lib/dom.js";
import { count, percent } from "../lib/format.js";
import { saveMenu } from "../lib/saving.js";
import { say } from "../lib/say.js";
import { keepAsking } from "./asking.js";
import { matrixFigure, matrixOf, showMatrix } from "./matrix.js";
import { onSample, shortName, specimen, TESTING } from "./parts.js";

export const ALL_ERRORS = { label: -1, answer: -1, pages: 1 };
const PAGE = 48;

const readAs = (label, answer) => say("{label} read as {answer}", { label, answer });

export function connectMistakes(state, open) {
  const choose = (cell) => state.set({ ...ALL_ERRORS, ...cell }, { asNewPage: true });
  let shown;

  keepAsking(state, {
    part: "mistakes",
    holders: "#matrix, #gallery",
    fields: Object.keys(ALL_ERRORS),
    ask({ facts, label, answer, pages }) {
      if (!facts.sample) return;
      if (facts !== shown?.facts) setText($("#mistakes-words"), TESTING);
      const query = { model: facts.model, label, answer, count: pages * PAGE };
      return get("lab/mistakes", query, PATIENT);
    },
    show(found, asked, error) {
      const { facts } = asked;
      $("#matrix").hidden = $("#gallery").hidden = !found;
      setText($("#mistakes-words"), found ? scoreOf(facts, found) : error);
      shown = found && { ...matrixOf(facts, found.confusion), note: scoreOf(facts, found) };
      if (!found) return;
      showMatrix(shown, asked, choose);
      showGallery(found, asked, open);
    },
  });

  $("#all-errors").onclick = () => choose({});
  $("#more-mistakes").onclick = () => state.set({ pages: state.now.pages + 1 });
  $("#matrix-foot").append(
    saveMenu(() => ({
      title: say("Confusion matrix of {model}", { model: shown.facts.name }),
      note: shown.note,
      ...matrixFigure(shown),
    })),
  );
}

const scoreOf = (facts, found) =>
  say("{accuracy} right on {images}", {
    accuracy: percent(found.accuracy, 2),
    images: onSample(facts, found.count),
  });

function showGallery({ images, matching }, { facts, label, answer }, open) {
  const name = (index) => (index in facts.classes ? quoted(facts, index) : index);
  const subject = label < 0 ? say("Errors") : readAs(name(label), name(answer));
  const total = count(matching);
  setText(
    $("#gallery-title"),
    say("{subject} ({total}), the most confident first", { subject, total }),
  );
  $("#all-errors").hidden = label < 0;
  $("#more-mistakes").hidden = images.length >= matching;
  const picture = (image) =>
    specimen(
      image.pixels,
      facts.size,
      () => open(image.pixels, facts),
      readAs(shortName(facts, image.label), shortName(facts, image.answer)),
      el("small", {}, percent(image.confidence)),
    );
  $("#mistakes").replaceChildren(...images.map(picture));
}
