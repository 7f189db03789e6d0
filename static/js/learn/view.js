// The Learn view. The server lays out every chapter's text. This module shows one chapter at a
// time, starts its figures, and marks the reader's guesses.
import { get } from "../lib/api.js";
import { reportProgress } from "../lib/classroom.js";
import { $, $$, setAria, setText } from "../lib/dom.js";
import { say } from "../lib/say.js";
import { State } from "../lib/state.js";
import { setTitle } from "../lib/views.js";
import { connectDigit } from "./digit.js";
import { Figure } from "./figure.js";
import * as backward from "./figures/backward.js";
import * as convolution from "./figures/convolution.js";
import * as descent from "./figures/descent.js";
import * as experiments from "./figures/experiments.js";
import * as forward from "./figures/forward.js";

// Each of these modules exports its figures under the names that the lesson's text gives them.
const FIGURES = { ...forward, ...descent, ...backward, ...experiments, ...convolution };

export default async function learnView() {
  const example = await get("learn/example/0");
  const state = new State("learn", {
    address: { chapter: $(".contents a").dataset.chapter },
    saved: {
      figures: {}, // Each figure's settings, by its name.
      guesses: {}, // The number of the chosen option, by the id of its question.
      openAnswers: {},
      correction: null, // See digit.js for this field and the next two.
      lie: null,
      borrowed: 0,
    },
    transient: { digit: null },
  });
  connectDigit(state, example);
  const figures = new Map();

  function currentChapter() {
    return $$(".chapter").find(({ id }) => id === `chapter-${state.now.chapter}`) ?? $(".chapter");
  }

  function showChapter() {
    const current = currentChapter();
    for (const chapter of $$(".chapter")) chapter.hidden = chapter !== current;
    for (const link of $$(".contents a")) {
      setAria(link, { current: `chapter-${link.dataset.chapter}` === current.id && "page" });
    }
    setTitle("learn", $("h2", current).textContent);
    reportProgress({ chapters: [current.id.replace("chapter-", "")] });
  }

  function refreshFigures({ digit }) {
    if (!digit) return;
    for (const element of $$("[data-figure]", currentChapter())) {
      const name = element.dataset.figure;
      if (!figures.has(name)) figures.set(name, new Figure(element, state, FIGURES[name]));
      figures.get(name).refresh();
    }
  }

  connectGuesses(state);
  state.watch(showChapter, ["chapter"]);
  state.onChange(() => $("h2", currentChapter()).focus({ preventScroll: true }), ["chapter"]);
  state.watch(refreshFigures, ["chapter", "digit"]);
}

/** Remember each guess, and mark it only inside the answer that follows its figure. */
function connectGuesses(state) {
  const answers = $$("#view-learn .reveal");
  $$("#view-learn .guess").forEach((question, index) => {
    const [options, answer] = [$$("input", question), answers[index]];
    const id = options[0].name;
    const save = (field, value) => state.set({ [field]: { ...state.now[field], [id]: value } });
    question.onchange = ({ target }) => save("guesses", options.indexOf(target));
    answer.ontoggle = () => save("openAnswers", answer.open);
    answer.open = Boolean(state.now.openAnswers[id]);
    state.watch(({ guesses }) => markGuess(options[guesses[id]], question, answer), ["guesses"]);
  });
}

function markGuess(option, question, answer) {
  if (!option) return;
  option.checked = true;
  const verdict =
    option.value === "right"
      ? say("You guessed it.")
      : say("Not what you guessed, which makes it worth a second look.");
  setText($(".marking", answer), verdict);
  setText($("[role=status]", question), say("Now let the figure tell you."));
}
