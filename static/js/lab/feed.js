// Following runs. The server is polled, because open streams would tie up its few threads.
import { get, newestWins } from "../lib/api.js";
import { say } from "../lib/say.js";

const POLL_MS = 250;
const OUTCOMES = {
  running: say("running"),
  paused: say("paused"),
  done: say("done"),
  stopped: say("stopped"),
  diverged: say("diverged"),
  failed: say("failed"),
  "did not learn": say("did not learn"),
};

export const isActive = ({ state }) => state === "running" || state === "paused";
export const outcome = ({ state, diagnosis }) => (diagnosis ? "did not learn" : state);
export const outcomeInWords = (run) => OUTCOMES[outcome(run)];

/** A run with all of its points, or null if it is gone. Those in `known` are not fetched again. */
export async function fetchRun(id, known, query = {}, among = "lab/runs") {
  const { losses = [], accuracies = [] } = known.find((run) => run?.id === id) ?? {};
  const had = { losses: losses.length, accuracies: accuracies.length };
  try {
    const run = await get(`${among}/${encodeURIComponent(id)}`, { ...had, ...query });
    return {
      ...run,
      losses: [...losses, ...run.losses],
      accuracies: [...accuracies, ...run.accuracies],
    };
  } catch (error) {
    if (error.status === 404) return null;
    throw error;
  }
}

/** Calls `work` again and again while the view is shown and `work` returns true. */
export function polling(work, pauseMs = POLL_MS) {
  let isShown = false;
  let timer;
  const now = newestWins(async () => {
    clearTimeout(timer);
    if (isShown && (await work())) timer = setTimeout(now, pauseMs);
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
