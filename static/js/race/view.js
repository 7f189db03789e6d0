// The Race view: one-click experiments, or the visitor's own runs, on the same charts.
import { once } from "../lib/actions.js";
import { get, post } from "../lib/api.js";
import { $, $$, el, setAria, setText } from "../lib/dom.js";
import { say } from "../lib/say.js";
import { State } from "../lib/state.js";
import { AXES, curvesOf, showCharts } from "../lib/curves.js";
import { paceFor, polling, withPoints } from "../lib/runs.js";
import { offerReport } from "../lib/report.js";
import { fillStandings } from "../lib/standings.js";

const MAX_LINES = 6;
const OWN = {
  title: say("Your own runs"),
  look_for: say(
    "Choose an experiment above to run it. Or start a few runs under Train, changing one thing " +
      "at a time: your latest six meet here.",
  ),
  axis: "seconds",
};

export default async function raceView() {
  const races = { ...(await get("lab/recipes")).experiments, own: OWN };
  const state = new State("race", {
    address: { race: "own", axis: null },
    memory: { runs: null, refusal: "" },
  });
  const chosen = () => (Object.hasOwn(races, state.now.race) ? state.now.race : "own");
  const listed = async (name) =>
    (await get("lab/runs")).runs.filter(({ race }) => (race ?? "own") === name);

  const poller = polling(async () => {
    const name = chosen();
    const latest = (await listed(name)).slice(-MAX_LINES);
    const runs = await Promise.all(latest.map((run) => withPoints(run, state.now.runs ?? [])));
    if (name === chosen()) state.set({ runs: runs.filter(Boolean) });
    return runs.includes(null) || (runs.some((run) => run.state === "running") && paceFor(runs));
  });

  /** Shows a race, and runs it first unless its results are there and will do. */
  async function open(name, { afresh = false } = {}) {
    try {
      if (name !== "own" && (afresh || !(await listed(name)).length)) {
        await post(`lab/experiments/${name}`);
      }
      state.set({ race: name, refusal: "", ...(!afresh && { axis: null }) }, { asNewPage: true });
      poller.now();
    } catch (error) {
      const { title } = races[name];
      state.set({ refusal: say("“{title}” did not start. {why}", { title, why: error.message }) });
    }
  }

  $("#experiments").replaceChildren(
    ...Object.entries(races).map(([name, { title }]) =>
      el("button", { value: name, onclick: once(() => open(name)) }, title),
    ),
  );
  $("#run-race").onclick = once(() => open(chosen(), { afresh: true }));
  $("#axis").onchange = ({ target }) => state.set({ axis: target.value });
  offerReport($("#print-race"), () => {
    const [race, { runs, axis }] = [races[chosen()], state.now];
    const words = race === OWN ? "" : race.look_for;
    return runs?.length && { title: race.title, words, runs, charts: chartsOf(race, runs, axis) };
  });

  state.watch(() => state.set({ runs: null, refusal: "" }), ["race"]);
  state.watch(poller.now, ["race"]);
  state.watch((now) => show(chosen(), races[chosen()], now));
  return poller;
}

function show(name, race, { runs: loaded, refusal, axis }) {
  const runs = loaded ?? [];
  const noise = runs[0]?.noise;
  for (const button of $$("#experiments button")) {
    setAria(button, { pressed: button.value === name });
  }
  setText($("#race-error"), refusal);
  setText($("#race-name"), race.title);
  setText($("#look-for"), race.look_for);
  setText($("#run-race"), runs.length ? say("Run it again") : say("Run this race"));
  $("#run-race").classList.toggle("primary", !runs.length);
  $("#run-race").hidden = name === "own" || !loaded;
  $("#axis").value = axisOf(race, axis);
  $("#noise").hidden = !noise;
  $("#race-charts").hidden = $("#axis").parentElement.hidden = Boolean(noise) || !runs.length;
  $("#standings").parentElement.hidden = $("#print-race").hidden = !runs.length;
  showCharts($$(noise ? "#noise-chart" : "#race-charts .chart"), chartsOf(race, runs, axis));
  fillStandings($("#standings"), runs);
}

const axisOf = (race, wanted) => (Object.hasOwn(AXES, wanted) ? wanted : race.axis);

const chartsOf = (race, runs, axis) =>
  runs[0]?.noise ? [noiseOf(runs[0].noise)] : curvesOf(runs, axisOf(race, axis), race.title);

function noiseOf(measured) {
  const lines = [say("mean"), say("10th percentile"), say("90th percentile")].map((name, at) => ({
    points: measured.map(([size, ...cosines]) => [size, cosines[at]]),
    series: 0,
    name,
    faint: at > 0,
  }));
  const sizes = measured.map(([size]) => size);
  return {
    lines,
    title: say("Cosine with the whole set's gradient: the mean, and the 10th and 90th percentiles"),
    xLabel: say("batch size"),
    yLabel: say("cosine of the angle"),
    xScale: Math.log2,
    xRange: [sizes[0], sizes.at(-1)],
    yRange: [-1, 1],
    xTicks: sizes.filter((_, at) => at % 2 === 0).map((size) => [size, size]),
  };
}
