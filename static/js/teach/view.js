// The Teach view: review the kept examples, and fine-tune a copy of a model on them.
import { once } from "../lib/actions.js";
import { get, newestWins, PATIENT, post, remove } from "../lib/api.js";
import { $, el, setText } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { say } from "../lib/say.js";
import { State } from "../lib/state.js";
import { figure, fromPixels, tile } from "../lib/tiles.js";
import { toast } from "../lib/toast.js";
import { fetchChoices, modelChoice } from "../lib/model-choice.js";

export default async function teachView({ lookInside }) {
  const fetchAll = async () => ({ choices: await fetchChoices(), ...(await get("lab/examples")) });
  const fetched = await fetchAll();
  const state = new State("teach", {
    address: { model: "cnn" },
    memory: { ...fetched, isLearning: false, taught: null, error: "" },
  });
  const refresh = newestWins(async () => state.set(await fetchAll()));

  function card({ id, label, pixels }) {
    const path = `lab/examples/${encodeURIComponent(id)}`;
    const onclick = once(async () => {
      await remove(path);
      toast(say("Removed that {label}.", { label }), {
        undo: () => post(`${path}/restore`).then(refresh),
      });
      await refresh();
    });
    const removal = {
      onclick,
      "aria-label": say("Remove this {label}", { label }),
      "data-key": id,
    };
    const answer = state.now.taught?.misread[id];
    return figure(
      tile(fromPixels(pixels)),
      el("strong", {}, `${label} `),
      el("button", removal, "×"),
      answer !== undefined &&
        el(
          "small",
          { class: "wrong" },
          answer ? say("still read as {answer}", { answer }) : say("still read as no digit"),
        ),
    );
  }

  function showExamples({ examples, unreadable }) {
    const title = examples.length
      ? say("Your examples: {n}", { n: examples.length })
      : say("No examples yet");
    setText($("#examples-title"), title);
    const files = unreadable.join(", ");
    setText($("#unreadable"), files && say("Cannot be read: {files}", { files }));
    $("#learn").disabled = !examples.length;
    $("#no-examples").hidden = examples.length > 0;
    $("#examples").replaceChildren(...examples.toSorted((a, b) => a.label - b.label).map(card));
  }

  modelChoice($("#teach-model"), state);
  state.watch(() => state.set({ error: "" }), ["model"]);
  state.watch(showExamples, ["examples", "taught"]);
  state.watch(showLesson);

  $("#use-taught").onclick = () => lookInside(state.now.taught.name);
  $("#learn").onclick = once(async () => {
    state.set({ isLearning: true, taught: null, error: "" });
    try {
      const taught = await post("lab/teach", {}, { model: state.now.model }, PATIENT);
      state.set({ ...(await fetchAll()), isLearning: false, taught });
    } catch (error) {
      state.set({ isLearning: false, error: error.message });
    }
  });
  return { show: refresh };
}

function showLesson({ model, choices, isLearning, taught: latest, error }) {
  const has = (name) => choices.some(([value]) => value === name);
  const taught = latest && has(latest.name) ? latest : null;
  const saved = taught ? say("Saved as {name}.", { name: taught.name }) : "";
  const learning = say("Learning… This takes a few seconds, once it is your turn.");
  setText($("#teach-words"), isLearning ? learning : saved);
  setText($("#teach-error"), has(model) ? error : say("That model is not here. Choose another."));
  $("#teach-facts").hidden = $("#use-taught").hidden = !taught;
  $("#teach-advice").hidden = !taught || taught.right[1] === taught.count;
  if (!taught) return;
  const { count, right, starter } = taught;
  setText(
    $("#teach-right"),
    say("{before} before, {now} of {count} now", { before: right[0], now: right[1], count }),
  );
  const [before, now] = starter.map((share) => percent(share));
  setText($("#teach-starter"), say("{before} before, {now} now", { before, now }));
}
