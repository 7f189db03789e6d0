// The Race view: a one-click experiment, or the visitor's own runs, on the same charts.
import { get, post } from "../lib/api.js";
import { $, $$, el, setAria, setText } from "../lib/dom.js";
import { MAX_SERIES } from "../lib/plot.js";
import { offerReport } from "../lib/report.js";
import {
  AXES,
  createPoller,
  drawCharts,
  fetchRun,
  fillStandings,
  learningCurves,
  pollInterval,
} from "../lib/runs.js";
import { say } from "../lib/say.js";
import { State } from "../lib/state.js";
import { ignoringRepeats } from "../lib/toast.js";

const OWN_RUNS = {
  title: say("Your own runs"),
  look_for: say(
    "Choose an experiment above to run it. Or start a few runs under Train, changing one thing " +
      "at a time: your latest six meet here.",
  ),
  axis: "seconds",
};

export default async function raceView() {
  const races = { ...(await get("lab/recipes")).experiments, own: OWN_RUNS };
  const state = new State("race", {
    address: { race: "own", axis: null },
    transient: { runs: null, error: "" },
  });
  const raceName = () => (Object.hasOwn(races, state.now.race) ? state.now.race : "own");

  const poller = createPoller(async () => {
    const name = raceName();
    const listed = (await listRuns(name)).slice(-MAX_SERIES);
    const fetched = await Promise.all(listed.map((run) => withPoints(run, state.now.runs ?? [])));
    const runs = fetched.filter(Boolean); // A run may have been removed since it was listed.
    if (name === raceName()) state.set({ runs });
    const isChanging = runs.length < listed.length || runs.some((run) => run.state === "running");
    return isChanging && pollInterval(runs);
  });

  /** Show a race. An experiment is run first if it has no results yet, or if asked to `rerun`. */
  async function openRace(name, { rerun = false } = {}) {
    try {
      if (name !== "own" && (rerun || !(await listRuns(name)).length)) {
        await post(`lab/experiments/${name}`);
      }
      const axis = rerun ? state.now.axis : null;
      state.set({ race: name, axis, error: "" }, { asNewPage: true });
      poller.refresh();
    } catch ({ message: why }) {
      const { title } = races[name];
      state.set({ error: say("“{title}” did not start. {why}", { title, why }) });
    }
  }

  $("#experiments").replaceChildren(
    ...Object.entries(races).map(([name, { title }]) =>
      el("button", { value: name, onclick: ignoringRepeats(() => openRace(name)) }, title),
    ),
  );
  $("#run-race").onclick = ignoringRepeats(() => openRace(raceName(), { rerun: true }));
  $("#axis").onchange = ({ target }) => state.set({ axis: target.value });
  offerReport($("#print-race"), () => reportOf(races[raceName()], state.now));

  state.onChange(() => state.set({ runs: null, error: "" }), ["race"]);
  state.onChange(poller.refresh, ["race"]);
  state.watch((now) => showRace(raceName(), races[raceName()], now));
  return {
    show: poller.show,
    hide() {
      poller.hide();
      state.set({ error: "" });
    },
  };
}

async function listRuns(raceName) {
  const { runs } = await get("lab/runs");
  return runs.filter(({ race }) => (race ?? "own") === raceName);
}

/** Return a listed run with its points, which are fetched only if it has trained further. */
function withPoints(run, knownRuns) {
  const known = knownRuns.find(({ id, step }) => id === run.id && step === run.step);
  return known ? { ...known, ...run } : fetchRun(run.id, knownRuns);
}

function showRace(name, race, { runs: loadedRuns, error, axis }) {
  const runs = loadedRuns ?? [];
  const hasNoise = Boolean(runs[0]?.noise);
  for (const button of $$("#experiments button")) {
    setAria(button, { pressed: button.value === name });
  }
  setText($("#race-error"), error);
  setText($("#race-name"), race.title);
  setText($("#look-for"), race.look_for);
  setText($("#run-race"), runs.length ? say("Run it again") : say("Run this race"));
  $("#run-race").classList.toggle("primary", !runs.length);
  $("#run-race").hidden = race === OWN_RUNS || !loadedRuns;
  $("#axis").value = axisOf(race, axis);
  $("#noise").hidden = !hasNoise;
  $("#race-charts").hidden = $("#axis").parentElement.hidden = hasNoise || !runs.length;
  $("#standings").parentElement.hidden = $("#print-race").hidden = !runs.length;
  drawCharts($$(hasNoise ? "#noise-chart" : "#race-charts .chart"), chartsOf(race, runs, axis));
  fillStandings($("#standings"), runs);
}

function reportOf(race, { runs, axis }) {
  if (!runs?.length) return null;
  const text = race === OWN_RUNS ? "" : race.look_for;
  return { title: race.title, text, runs, charts: chartsOf(race, runs, axis) };
}

const axisOf = (race, chosenAxis) => (Object.hasOwn(AXES, chosenAxis) ? chosenAxis : race.axis);

function chartsOf(race, runs, axis) {
  if (runs[0]?.noise) return [gradientNoiseChart(runs[0].noise)];
  return learningCurves(runs, axisOf(race, axis), race.title);
}

/** Return the chart of measurements that are each [batch size, mean, 10th and 90th percentile]. */
function gradientNoiseChart(measurements) {
  const names = [say("mean"), say("10th percentile"), say("90th percentile")];
  const sizes = measurements.map(([size]) => size);
  return {
    lines: names.map((name, index) => ({
      points: measurements.map(([size, ...cosines]) => [size, cosines[index]]),
      series: 0,
      name,
      faint: index > 0,
    })),
    title: say("Cosine with the whole set's gradient: the mean, and the 10th and 90th percentiles"),
    xLabel: say("batch size"),
    yLabel: say("cosine of the angle"),
    xScale: Math.log2,
    xRange: [sizes[0], sizes.at(-1)],
    yRange: [-1, 1],
    xTicks: sizes.filter((_, index) => index % 2 === 0).map((size) => [size, size]),
  };
}
