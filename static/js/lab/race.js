// The Race view: one-click experiments, or the visitor's own runs, on the same charts.
import { recall, remember } from "../lib/address.js";
import { get, post, reporting } from "../lib/api.js";
import { $, $$, el, fillTable, row, setText } from "../lib/dom.js";
import { count, duration, percent } from "../lib/format.js";
import { chart, chartRuns, seriesColour } from "./chart.js";
import { Feed, polling } from "./feed.js";

const MOST_LINES = 6;
const OWN = {
  title: "Your own runs",
  look_for:
    "Choose an experiment above to run it. Or start a few runs under Train, changing one thing " +
    "at a time: your latest six meet here.",
  axis: "seconds",
};

export default async function raceView() {
  const races = { ...(await get("lab/recipes")).experiments, own: OWN };
  const chosen = () => (Object.hasOwn(races, recall("race")) ? recall("race") : "own");
  let feeds = [];

  const watcher = polling(async () => {
    const name = chosen();
    const runs = (await get("lab/runs")).runs.filter(({ race }) => (race ?? "own") === name);
    feeds = runs
      .slice(-MOST_LINES)
      .map(({ id }) => feeds.find((feed) => feed.id === id) ?? new Feed(id));
    // A run that a newer experiment has just replaced is gone by the next round.
    await Promise.allSettled(feeds.map((feed) => feed.refresh()));
    show(
      name,
      races[name],
      feeds.filter((feed) => feed.run),
    );
    return feeds.some(({ run }) => !run || run.state === "running");
  });

  const start = (name) =>
    reporting(async () => {
      if (name !== "own") await post(`lab/experiments/${name}`);
      remember({ race: name });
      $("#axis").value = races[name].axis;
      watcher.now();
    });
  $("#experiments").replaceChildren(
    ...Object.entries(races).map(([name, { title }]) =>
      el("button", { value: name, onclick: start(name) }, title),
    ),
  );
  $("#axis").value = races[chosen()].axis;
  $("#axis").addEventListener("change", watcher.now);
  return watcher;
}

function show(name, { title, look_for: lookFor }, feeds) {
  for (const button of $$("#experiments button")) button.ariaPressed = button.value === name;
  setText($("#race-name"), title);
  setText($("#look-for"), lookFor);
  const noise = feeds[0]?.run.noise;
  $("#noise").hidden = !noise;
  $("#race-charts").hidden = $("#axis").parentElement.hidden = Boolean(noise) || !feeds.length;
  $("#standings").hidden = !feeds.length;
  if (noise) showNoise(noise);
  else chartRuns($("#race-loss"), $("#race-accuracy"), feeds, $("#axis").value);

  fillTable(
    $("#standings"),
    ["Run", "state", "accuracy", "time", "updates", "images a second"],
    feeds.map(({ run }, series) => {
      const swatch = el("span", { class: "swatch", style: { background: seriesColour(series) } });
      const speed = count(run.images_per_second ?? 0);
      const figures = [percent(run.accuracy ?? 0), duration(run.seconds), count(run.step), speed];
      return row([el("span", {}, swatch, run.label), run.state, ...figures]);
    }),
  );
}

function showNoise(measured) {
  const line = (column) => measured.map((record) => [Math.log2(record[0]), record[column]]);
  const lines = [2, 3, 1].map((column) => ({ points: line(column), series: 0, faint: column > 1 }));
  const xTicks = measured.map(([size]) => [Math.log2(size), size]);
  chart($("#noise-chart"), lines, { xLabel: "batch size", yRange: [-0.5, 1], xTicks });
}
