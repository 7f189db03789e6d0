// Keeps a part's figure up to date with the server, while that part is shown.
import { newestWins } from "../lib/api.js";
import { $$, setAria } from "../lib/dom.js";

const LIVE = ["drawing", "isPenDown"]; // A figure that follows the pen is not dimmed by it.

/**
 * Calls `ask(now)` when the model's facts or any of `fields` change, and then `show(reply, asked,
 * error)`. The reply is null if `ask` gave none or failed. Until then, what the selector
 * `holders` finds is marked as busy.
 */
export function keepAsking(state, { part, holders, fields = [], ask, show }) {
  const questions = ["facts", ...fields];
  let answered = null;
  const changed = () => questions.filter((name) => state.now[name] !== answered?.[name]);
  const isWanted = ({ part: shown, facts, model }) => shown === part && facts?.model === model;

  function mark() {
    const isStale = changed().some((name) => !LIVE.includes(name));
    for (const holder of $$(holders)) {
      setAria(holder, { busy: changed().length > 0 });
      holder.classList.toggle("stale", isStale);
    }
  }

  let asked;
  function settle(reply, error = "") {
    answered = asked;
    show(reply, asked, error);
    mark();
  }
  const refresh = newestWins(
    async () => {
      asked = state.now;
      if (isWanted(asked) && changed().length) settle((await ask(asked)) ?? null);
    },
    ({ message }) => settle(null, message),
  );
  state.watch(mark, questions);
  state.watch(refresh, ["part", "model", ...questions]);
}
