// Following runs. The server is polled, because open streams would tie up its few threads.
import { get, newestWins } from "./api.js";
import { percent } from "./format.js";
import { say } from "./say.js";

const POLL_MS = 250;
const CALM_POLL_MS = 1000;
const OUTCOMES = {
  running: say("running"),
  waiting: say("waiting for its turn"),
  paused: say("paused"),
  done: say("done"),
  stopped: say("stopped"),
  diverged: say("diverged"),
  failed: say("failed"),
  "did not learn": say("did not learn"),
};

export const isActive = ({ state }) => state === "running" || state === "paused";
export const outcome = ({ state, diagnosis, waiting }) =>
  diagnosis ? "did not learn" : waiting ? "waiting" : state;
export const outcomeInWords = (run) => OUTCOMES[outcome(run)];
export const accuracyInWords = ({ accuracy }) => (accuracy === null ? "–" : percent(accuracy));

/** A run with all of its points, or null if it is gone. Those in `known` are not fetched again. */
export async function fetchRun(id, known, query = {}, among = "lab/runs") {
  const { losses = [], accuracies = [], ...old } = known.find((run) => run?.id === id) ?? {};
  const had = { losses: losses.length, accuracies: accuracies.length };
  if (old.weights && old.query.weights === query.weights) had.weights_at = old.step;
  try {
    const run = await get(`${among}/${encodeURIComponent(id)}`, { ...had, ...query });
    return {
      weights: old.weights,
      ...run,
      query,
      losses: [...losses, ...run.losses],
      accuracies: [...accuracies, ...run.accuracies],
    };
  } catch (error) {
    if (error.status === 404) return null;
    throw error;
  }
}

/** A run from the server's list, with its points. They are fetched only if it has moved on. */
export function withPoints(run, known) {
  const old = known.find(({ id, step }) => id === run.id && step === run.step);
  return old ? { ...old, ...run } : fetchRun(run.id, known);
}

/** How soon to ask again. A whole class asks one server, and mostly of runs that stand still. */
export function paceFor(runs) {
  const isMoving = ({ state, waiting, step }) => state === "running" && !(waiting && step);
  // Each run that moves costs a request, so a race asks no more often in all than one run does.
  return Math.min(POLL_MS * runs.filter(isMoving).length || Infinity, CALM_POLL_MS);
}

/** Calls `work` again and again while the view is shown. It returns true, or a pause in ms. */
export function polling(work, pauseMs = POLL_MS) {
  let isShown = false;
  let timer;
  const now = newestWins(async () => {
    clearTimeout(timer);
    const again = isShown && (await work());
    if (again) timer = setTimeout(now, again === true ? pauseMs : again);
  });
  return {
    now,
    show() {
      isShown = true;
      now();
    },
    hide() {
      isShown = false;
    },
  };
}
