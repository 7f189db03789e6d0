// The last step: train a network with the student's functions, race them, read the pad, and save.
import { coalesceCalls, post } from "../lib/api.js";
import { chart, swatch } from "../lib/chart.js";
import { $, $$, download, el, fillTable, meter, setText, tableRow } from "../lib/dom.js";
import { count, duration, fixed, percent } from "../lib/format.js";
import { downloadNote } from "../lib/saving.js";
import { say } from "../lib/say.js";
import { State } from "../lib/state.js";
import { ignoringRepeats } from "../lib/toast.js";
import { detail, feedbackCard, withCode } from "./feedback.js";
import { showDigitBars } from "./figures.js";
import { Mistake } from "./python.js";

const RACE_SECONDS = 3;
const RACE_LAPS = 15;
const STOP_GRACE_MS = 2000; // An epoch that ends within this time is kept.
const TRAINING_PATIENCE_MS = 40_000;
const MAX_OUTPUT = 4000;
const GUESSING_ACCURACY = 0.2;

/** Set up the step. `view` is the view's state, which has the `digit` on the pad. */
export function connectNetwork(view, file, python, markLine) {
  const state = new State("code network", {
    saved: {
      settings: { hidden: 64, batchSize: 20, rate: 1, epochs: 5 },
      training: null, // { epochs, points, epoch, accuracy, seconds }
      network: null, // { source, weights }: the code that trained it stays with it.
      race: null, // for each lap, both racers' { seconds, images, accuracy }
      trouble: null,
      output: "",
      name: "my-network",
      savedAs: null,
    },
    transient: { job: null, isStopping: false },
  });

  /** Run a job in Python. `onStage` hears each of its stages, until one returns false. */
  async function run(job, settings, { onStage, onProgress }) {
    state.set({ job, isStopping: false, trouble: null, output: "" });
    try {
      await python.call(`start_${job}`, settings);
      const card = job === "race" ? "#code-racing" : "#code-training";
      for (let stageNumber = 0; !state.now.isStopping; stageNumber++) {
        const advancing = python.call(
          "advance",
          {},
          { onProgress, patienceMs: TRAINING_PATIENCE_MS },
        );
        if (stageNumber === 0) $(card).scrollIntoView({ block: "nearest" });
        const { stage, output } = await advancing;
        state.set({ output: (state.now.output + output).slice(-MAX_OUTPUT) });
        if (!onStage(stage, stageNumber)) break;
      }
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      state.set({ trouble: error.feedback });
      markLine(error.feedback.line);
    } finally {
      state.set({ job: null });
    }
    if (state.now.trouble) $("#code-trouble").scrollIntoView({ block: "nearest" });
  }

  function train() {
    const { hidden, batchSize, rate, epochs } = state.now.settings;
    const { source } = file;
    let training = { epochs, points: [], epoch: 0 };
    let start;
    const update = (changes) => state.set({ training: (training = { ...training, ...changes }) });
    update({});
    return run(
      "training",
      { source, hidden, batch_size: batchSize, rate },
      {
        onProgress(point) {
          start ??= performance.now();
          update({ points: [...training.points, point] });
        },
        onStage({ loss, accuracy, weights }, stageNumber) {
          update({ epoch: stageNumber + 1, accuracy, seconds: (performance.now() - start) / 1000 });
          state.set({ network: { source, weights }, savedAs: null });
          return loss !== null && training.epoch < epochs;
        },
      },
    );
  }

  function race() {
    const settings = {
      source: file.source,
      hidden: state.now.settings.hidden,
      seconds: RACE_SECONDS / RACE_LAPS,
    };
    state.set({ race: [] });
    return run("race", settings, {
      onStage(standings, lap) {
        state.set({ race: [...state.now.race, standings] });
        return lap < RACE_LAPS;
      },
    });
  }

  function stop() {
    state.set({ isStopping: true });
    setTimeout(() => state.now.job && state.now.isStopping && python.interrupt(), STOP_GRACE_MS);
  }

  const read = coalesceCalls(async () => {
    const { network } = state.now;
    const { digit, exercise } = view.now;
    if (exercise !== "network") return;
    let probabilities = null;
    let note = network ? say("Draw a digit.") : say("Train it first.");
    try {
      if (network && digit) {
        probabilities = await python.call("read", { ...network, pixels: digit.pixels });
        note =
          network.source === file.source
            ? ""
            : say("This is your code as it was when you trained. Train again to try your changes.");
      }
    } catch (error) {
      note = error.feedback?.message ?? error.message;
    }
    if (probabilities?.includes(null)) probabilities = null;
    setText($("#code-answer"), String(showDigitBars($("#code-bars"), probabilities) ?? ""));
    $("#code-reading-note").replaceChildren(...withCode(note));
  });

  async function save() {
    let numbers;
    try {
      numbers = await python.call("export", state.now.network);
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      return $("#code-saved").replaceChildren(
        el("span", { class: "error" }, withCode(error.feedback.message)),
      );
    }
    const bytes = Uint8Array.from(atob(numbers), (byte) => byte.charCodeAt(0));
    const model = await post("code/model", new Blob([bytes]), null, { asBlob: true });
    const fileName = `${state.now.name.trim()}.npz`;
    if (!("lab" in $("#view-code").dataset)) {
      download(model, fileName);
      const note = say(
        "You have no lab on this server, so the model was downloaded. Upload it under Models in your own digitlab.",
      );
      return setText($("#code-saved"), `${note} ${downloadNote()}`);
    }
    const form = new FormData();
    form.append("file", model, fileName);
    state.set({ savedAs: (await post("lab/models/upload", form)).name });
  }

  const unlessBusy = (job) => ignoringRepeats(() => state.now.job || job());
  $("#code-train").onclick = unlessBusy(train);
  $("#code-race").onclick = unlessBusy(race);
  $("#code-stop-training").onclick = $("#code-stop-race").onclick = stop;
  $("#code-saving").onsubmit = ignoringRepeats(save);
  $("#code-name").value = state.now.name;
  $("#code-name").oninput = ({ target }) => state.set({ name: target.value });
  for (const select of $$("#code-settings select")) {
    select.value = state.now.settings[select.dataset.setting];
    select.onchange = () =>
      state.set({
        settings: { ...state.now.settings, [select.dataset.setting]: Number(select.value) },
      });
  }

  function show() {
    const { job, training, race, network, trouble, output } = state.now;
    const isOpen = view.now.exercise === "network";
    $("#code-reading").hidden = !isOpen;
    $("#code-trouble").hidden = !isOpen;
    $("#code-training").hidden = !(isOpen && (job === "training" || training?.points.length));
    $("#code-racing").hidden = !(isOpen && (job === "race" || race?.length));
    $("#code-stop-training").hidden = job !== "training";
    $("#code-stop-race").hidden = job !== "race";
    $("#code-saving").hidden = !network;
    if (!$("#code-training").hidden) showTraining(training, job === "training");
    if (!$("#code-racing").hidden) showRace(race);
    const printed = detail(say("It printed"), output);
    const card = trouble
      ? feedbackCard(trouble, printed)
      : printed && el("div", { class: "card" }, printed);
    $("#code-trouble").replaceChildren(...(card ? [card] : []));
  }

  state.watch(show, ["job", "training", "race", "network", "trouble", "output"]);
  state.watch(showSaved, ["savedAs", "network"]);
  state.watch(read, ["network"]);
  view.onChange(show, ["exercise"]);
  view.onChange(read, ["digit", "exercise"]);
}

function showTraining({ epochs, points, epoch, accuracy, seconds }, isRunning) {
  const title = say("Loss");
  const line = { points: points.filter(([, loss]) => loss !== null), series: 0 };
  const losses = line.points.map(([, loss]) => loss);
  const yRange = [Math.min(0, ...losses), Math.max(1, ...losses)];
  chart($("#code-curve"), [line], {
    title,
    xLabel: say("Epochs"),
    yLabel: title,
    xRange: [0, epochs],
    yRange,
  });
  const sentences = [];
  if (epoch) {
    const values = { epoch, epochs, accuracy: percent(accuracy), time: duration(seconds) };
    sentences.push(
      say(
        "Epoch {epoch} of {epochs}, after {time}: it reads {accuracy} of 2,000 test digits right.",
        values,
      ),
    );
  } else if (isRunning) sentences.push(say("Training…"));
  if (points.at(-1)?.[1] === null) {
    sentences.push(
      say("The loss is no longer a number. Try a smaller learning rate, and check your functions."),
    );
  } else if (!isRunning && accuracy < GUESSING_ACCURACY) {
    sentences.push(
      say(
        "That is little better than guessing. Check your functions, or try another learning rate.",
      ),
    );
  }
  setText($("#code-progress"), sentences.join(" "));
}

function showRace(laps) {
  const standings = laps.at(-1) ?? [];
  const lines = [say("One image at a time"), say("Mini-batches of 20")].map((name, racer) => ({
    name,
    series: 1 - racer,
    points: laps.map((lap) => [lap[racer].seconds, lap[racer].accuracy]),
  }));
  const title = say("Accuracy");
  chart($("#code-race-chart"), lines, {
    title,
    xLabel: say("Seconds"),
    yLabel: title,
    xRange: [0, RACE_SECONDS],
    yRange: [Math.min(0.7, ...standings.map(({ accuracy }) => accuracy)), 1],
    yFormat: (share) => percent(share, 0),
    yExact: percent,
  });
  const most = Math.max(1, ...standings.map(({ images }) => images));
  const rows = standings.map(({ images, accuracy }, racer) => {
    const { name, series } = lines[racer];
    const seen = el(
      "span",
      {},
      count(images),
      meter((images / most) * ((laps.length - 1) / RACE_LAPS)),
    );
    return tableRow([el("span", {}, swatch(series), name), seen, percent(accuracy)]);
  });
  fillTable($("#code-standings"), ["", say("Images seen"), title], rows);
  setText($("#code-verdict"), laps.length > RACE_LAPS ? describeRace(standings) : "");
}

function describeRace([single, batches]) {
  const ratio = batches.images / batches.seconds / (single.images / single.seconds);
  const values = { ratio: fixed(ratio, 1) };
  return ratio > 1.5
    ? say(
        "Your mini-batches got through {ratio} times as many images, because one matrix product does the work of many small ones.",
        values,
      )
    : say(
        "Your mini-batches got through only {ratio} times as many images. Does gradients_of_batch loop over the images? Try matrix products.",
        values,
      );
}

function showSaved({ savedAs: name }) {
  const link = (view, text) =>
    el("a", { href: `?${new URLSearchParams({ view, model: name })}` }, text);
  const parts = name && [
    say("Saved as {name}.", { name }),
    " ",
    link("draw", say("Open it in Draw")),
    " · ",
    link("explore", say("Explore it")),
  ];
  $("#code-saved").replaceChildren(...(parts ?? []));
}
