// Keeps a figure of Explore up to date with the server, for as long as its part is shown.
import { coalesceCalls } from "../lib/api.js";
import { $, $$, el, setAria } from "../lib/dom.js";
import { say } from "../lib/say.js";

const PEN_FIELDS = ["input", "isPenDown"]; // A figure that follows the pen is not dimmed meanwhile.

/**
 * Request a figure's numbers again whenever the model or one of the state's `fields` changes.
 *
 * - `request(now)` returns a promise of the reply, or nothing if there is nothing to ask.
 * - `show(reply, requested, error)` gets the reply or null, and the state that it belongs to.
 * - `elements` selects what is marked as busy in between.
 * - `retryAfter` selects the message after which a "Try again" button appears when the request
 *   fails, or when `hasFailures(reply)` is true.
 */
export function keepUpdated(state, options) {
  const { part, elements, fields = [], request, show, retryAfter, hasFailures } = options;
  const dependencies = ["info", "retries", ...fields];
  const onclick = () => state.set({ retries: state.now.retries + 1 });
  const retry = el("button", { class: "retry", hidden: "", onclick }, say("Try again"));
  let requested;
  let answered = null;

  const changedFields = () => dependencies.filter((name) => state.now[name] !== answered?.[name]);

  function markBusy() {
    const changed = changedFields();
    const isStale = changed.some((name) => !PEN_FIELDS.includes(name));
    if (isStale) retry.hidden = true;
    for (const element of $$(elements)) {
      setAria(element, { busy: changed.length > 0 });
      element.classList.toggle("stale", isStale);
    }
  }

  function finish(reply, error = "") {
    answered = requested;
    retry.hidden = !(error || hasFailures?.(reply));
    show(reply, requested, error);
    markBusy();
  }

  const refresh = coalesceCalls(
    async () => {
      requested = state.now;
      const isShown = requested.part === part && requested.info?.model === requested.model;
      if (isShown && changedFields().length) finish((await request(requested)) ?? null);
    },
    ({ message }) => finish(null, message),
  );

  if (retryAfter) $(retryAfter).after(retry);
  state.watch(markBusy, dependencies);
  state.watch(refresh, ["part", "model", ...dependencies]);
}
