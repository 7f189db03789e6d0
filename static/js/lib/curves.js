// The loss and the accuracy of some runs, as charts.
import { percent } from "./format.js";
import { say } from "./say.js";
import { chart } from "./chart.js";

export const AXES = {
  step: [0, say("updates")],
  images: [1, say("images seen")],
  seconds: [2, say("seconds")],
};

/** The two charts' subjects, against "step", "images" or "seconds". `note` says whose they are. */
export function curvesOf(runs, axis, note) {
  const [column, xLabel] = AXES[axis];
  const linesOf = (records, value, name) =>
    runs.map((run, series) => ({
      points: run[records].map((record) => [record[column], record[value]]),
      series,
      name: name(run),
    }));
  const isAlone = runs.length === 1 && !runs[0].name;
  const nameOf = (run) => (run.name ? say("{name}'s {label}", run) : run.label);

  const noisy = linesOf("losses", 3, (run) =>
    isAlone ? say("each batch") : say("{run}, each batch", { run: nameOf(run) }),
  );
  const smooth = linesOf("losses", 4, (run) => (isAlone ? say("smoothed") : nameOf(run)));
  const worst = Math.max(1, ...smooth.flatMap(({ points }) => points.map(([, loss]) => loss)));
  const loss = {
    title: say("Loss of each batch, and smoothed"),
    lines: [...noisy.map((line) => ({ ...line, faint: true })), ...smooth],
    yLabel: say("loss"),
    yRange: [0, 1.15 * worst],
  };

  const lines = linesOf("accuracies", 3, (run) => (isAlone ? undefined : nameOf(run)));
  // Once every run is good, the differences are all near the top.
  const lowest = Math.min(1, ...lines.map(({ points }) => points.at(-1)?.[1] ?? 0));
  const accuracy = {
    title: say("Accuracy on digits held back from training"),
    lines,
    yLabel: say("accuracy"),
    yRange: [lowest > 0.96 ? 0.8 : lowest > 0.8 ? 0.5 : 0, 1],
    yFormat: (y) => percent(y, 0),
    yExact: percent,
  };
  return [loss, accuracy].map((subject) => ({ ...subject, xLabel, note }));
}

export const showCharts = (holders, subjects) =>
  subjects.forEach(({ lines, ...options }, at) => chart(holders[at], lines, options));
