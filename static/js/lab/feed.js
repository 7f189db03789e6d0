// Following runs. The server is polled, because open streams would tie up its few threads.
import { get, newestWins } from "../lib/api.js";

const POLL_MS = 250;

/** One run, and all of its points so far. Only the new ones are fetched. */
export class Feed {
  losses = [];
  accuracies = [];

  constructor(id) {
    this.id = id;
  }

  async refresh(query = {}) {
    const known = { losses: this.losses.length, accuracies: this.accuracies.length };
    const { losses, accuracies, ...run } = await get(`lab/runs/${this.id}`, { ...known, ...query });
    this.losses.push(...losses);
    this.accuracies.push(...accuracies);
    this.run = run;
  }
}

/** Calls `work` again and again while the view is shown and `work` returns true. */
export function polling(work) {
  let isShown = false;
  let timer;
  const now = newestWins(async () => {
    clearTimeout(timer);
    if (isShown && (await work())) timer = setTimeout(now, POLL_MS);
  });
  addEventListener("resize", now);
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
