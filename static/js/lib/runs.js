// Training runs as Train, Race and Class show them: their progress, curves and results.
import { get, coalesceCalls } from "./api.js";
import { chart, swatch } from "./chart.js";
import { el, fillTable, tableRow } from "./dom.js";
import { count, duration, compactNumber, percent } from "./format.js";
import { say } from "./say.js";
import { toast } from "./toast.js";

// The page polls, because a stream held open for each visitor would use up the server's threads.
const FAST_POLL_MS = 250;
export const SLOW_POLL_MS = 1000;
const RETRY_MS = 3000;

const STATUS_TEXTS = {
  running: say("running"),
  waiting: say("waiting for its turn"),
  paused: say("paused"),
  done: say("done"),
  stopped: say("stopped"),
  diverged: say("diverged"),
  failed: say("failed"),
  "did not learn": say("did not learn"),
};

// The server sends a loss as [step, images, seconds, loss, smoothed loss], and an accuracy as
// [step, images, seconds, accuracy]. Any of the first three can be a chart's x axis.
export const AXES = {
  step: { column: 0, label: say("updates") },
  images: { column: 1, label: say("images seen") },
  seconds: { column: 2, label: say("seconds") },
};
const VALUE_COLUMN = 3;
const SMOOTHED_COLUMN = 4;

/** Return whether a run has yet to end. */
export const isActive = ({ state }) => state === "running" || state === "paused";

/** Return a run's state, with "waiting" and "did not learn" as states of their own. */
export const statusOf = ({ state, diagnosis, waiting }) =>
  diagnosis ? "did not learn" : waiting ? "waiting" : state;

export const statusText = (run) => STATUS_TEXTS[statusOf(run)];
export const accuracyText = ({ accuracy }) => (accuracy === null ? "–" : percent(accuracy));

/** Return a run's label, with its owner's name if it is a student's. */
export const runName = (run) => (run.name ? say("{name}'s {label}", run) : run.label);

/**
 * Fetch a run with all of its points, or return null if the server has no such run.
 *
 * What the copy of it in `knownRuns` holds is not fetched again. `weights` may ask for pictures of
 * the first layer's weights: "now", or their "change" since the start. With `wait`, the server
 * answers only once a run that is training has moved on.
 */
export async function fetchRun(id, knownRuns, { weights, wait, path = "lab/runs" } = {}) {
  const known = knownRuns.find((run) => run?.id === id) ?? { losses: [], accuracies: [] };
  const query = { losses: known.losses.length, accuracies: known.accuracies.length };
  if (weights) query.weights = weights;
  if (weights && known.weightsKind === weights) query.weights_at = known.step;
  if (wait && known.weightsKind === weights) query.after = known.step;
  try {
    const run = await get(`${path}/${encodeURIComponent(id)}`, query);
    return {
      weights: known.weights,
      weightsKind: weights,
      ...run,
      losses: [...known.losses, ...run.losses],
      accuracies: [...known.accuracies, ...run.accuracies],
    };
  } catch (error) {
    if (error.status === 404) return null;
    throw error;
  }
}

/** Return how many milliseconds to wait before asking about these runs again. */
export function pollInterval(runs) {
  // A whole class asks one server, so runs that stand still are asked about seldom. Each run that
  // moves costs a request, so a race waits longer, and asks no more often in all than one run.
  const isMoving = ({ state, waiting, step }) => state === "running" && !(waiting && step);
  return Math.min(FAST_POLL_MS * runs.filter(isMoving).length || Infinity, SLOW_POLL_MS);
}

/**
 * Return a poller, which calls `poll` between `show()` and `hide()`, and at once on `refresh()`.
 * `poll` returns the milliseconds until its next call, or a falsy value if it needs no more. It is
 * also called after a restart of the server, and again after an error, which is shown only once.
 */
export function createPoller(poll) {
  let isShown = false;
  let timer;
  let lastError = null;
  async function pollAndWait() {
    clearTimeout(timer);
    const delay = isShown && (await poll());
    lastError = null;
    if (delay) timer = setTimeout(refresh, delay);
  }
  function reportAndWait({ message }) {
    if (message !== lastError) toast(message);
    lastError = message;
    timer = setTimeout(refresh, RETRY_MS);
  }
  const refresh = coalesceCalls(pollAndWait, reportAndWait);
  addEventListener("serverrestart", refresh);
  return {
    refresh,
    show() {
      isShown = true;
      refresh();
    },
    hide() {
      isShown = false;
    },
  };
}

/** Return the specs of the runs' loss and accuracy charts, against one of the `AXES`. */
export function learningCurves(runs, axis, note) {
  const { column, label: xLabel } = AXES[axis];
  const isSingle = runs.length === 1 && !runs[0].name;
  const linesOf = (field, yColumn, nameOf) =>
    runs.map((run, series) => ({
      points: run[field].map((point) => [point[column], point[yColumn]]),
      series,
      name: nameOf(run),
    }));

  const batchLosses = linesOf("losses", VALUE_COLUMN, (run) =>
    isSingle ? say("each batch") : say("{run}, each batch", { run: runName(run) }),
  );
  const smoothedLosses = linesOf("losses", SMOOTHED_COLUMN, (run) =>
    isSingle ? say("smoothed") : runName(run),
  );
  const accuracies = linesOf("accuracies", VALUE_COLUMN, (run) =>
    isSingle ? undefined : runName(run),
  );
  const specs = [lossChart(runs, batchLosses, smoothedLosses), accuracyChart(accuracies)];
  return specs.map((spec) => ({ ...spec, xLabel, note }));
}

function lossChart(runs, batchLosses, smoothedLosses) {
  // A run that blows up would flatten all the others. So the axis fits only those whose peak is at
  // most twice the lowest peak, and a remark says how high each of the rest went.
  const peakOf = ({ points }) => Math.max(0, ...points.map(([, loss]) => loss));
  const peaks = smoothedLosses.map(peakOf).filter((peak) => peak > 0);
  const yMax = 1.15 * Math.max(1, ...peaks.filter((peak) => peak <= 2 * Math.min(...peaks)));
  function withRemark(line) {
    const loss = compactNumber(peakOf(line));
    if (peakOf(line) > yMax) return { ...line, remark: say("↑ up to {loss}", { loss }) };
    // The loss that ends a diverged run may be infinite, and then it has no point.
    return runs[line.series].state === "diverged" ? { ...line, remark: say("↑ diverged") } : line;
  }
  return {
    title: say("Loss of each batch, and smoothed"),
    lines: [
      ...batchLosses.map((line) => ({ ...line, faint: true })),
      ...smoothedLosses.map(withRemark),
    ],
    yLabel: say("loss"),
    yRange: [0, yMax],
  };
}

function accuracyChart(lines) {
  // Once every run is good, the differences are all near the top, so the axis starts higher.
  const lowest = Math.min(1, ...lines.map(({ points }) => points.at(-1)?.[1] ?? 0));
  return {
    title: say("Accuracy on images held back from training"),
    lines,
    yLabel: say("accuracy"),
    yRange: [lowest > 0.96 ? 0.8 : lowest > 0.8 ? 0.5 : 0, 1],
    yFormat: (y) => percent(y, 0),
    yExact: percent,
  };
}

/** Draw each chart's spec in the container at the same index. */
export function drawCharts(containers, specs) {
  specs.forEach(({ lines, ...options }, index) => chart(containers[index], lines, options));
}

/** Fill a table with the runs' results, each beside a sample of its line, and return it. */
export function fillStandings(table, runs) {
  const headings = [
    say("Run"),
    say("accuracy"),
    say("state"),
    say("time"),
    say("updates"),
    say("images a second"),
  ];
  const rows = runs.map((run, series) =>
    tableRow([
      el("span", { title: run.summary.join(" · ") }, swatch(series), run.label),
      accuracyText(run),
      statusText(run),
      duration(run.seconds),
      count(run.step),
      count(run.images_per_second ?? 0),
    ]),
  );
  fillTable(table, headings, rows);
  return table;
}
