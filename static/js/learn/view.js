// The Learn view. The server has laid out the text; this turns its pages and brings it to life.
import { $, $$, setAria } from "../lib/dom.js";
import { State } from "../lib/state.js";
import { yourDigit } from "./digit.js";
import { Figure } from "./figure.js";
import { FIGURES } from "./figures/index.js";
import { connectGuesses } from "./guesses.js";

export default async function learnView({ drawnDigit }) {
  const links = $$("#view-learn a[data-chapter]");
  const names = $$(".contents a").map(({ dataset }) => dataset.chapter);
  const state = new State("learn", { address: { chapter: names[0] }, memory: { digit: null } });
  const takeUp = await yourDigit(state);
  const figures = new Map();

  const shownName = () => (names.includes(state.now.chapter) ? state.now.chapter : names[0]);
  const shown = () => $(`#chapter-${shownName()}`);

  function turnPage() {
    for (const chapter of $$(".chapter")) chapter.hidden = chapter !== shown();
    for (const link of $$(".contents a")) {
      setAria(link, { current: link.dataset.chapter === shownName() && "page" });
    }
  }

  function refreshFigures() {
    for (const stage of $$("[data-figure]", shown())) {
      if (!figures.has(stage)) {
        figures.set(stage, new Figure(stage, state, FIGURES[stage.dataset.figure]));
      }
      figures.get(stage).refresh();
    }
  }

  for (const link of links) {
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      state.set({ chapter: link.dataset.chapter }, { asNewPage: true });
      scrollTo(0, 0);
      $("h2", shown()).focus({ preventScroll: true });
    });
  }
  connectGuesses($("#view-learn"));
  state.watch(turnPage, ["chapter"]);
  state.watch(refreshFigures, ["chapter", "digit"]);
  return { show: () => takeUp(drawnDigit()) };
}
