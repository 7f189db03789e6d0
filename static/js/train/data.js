// Which data to train on, and the one click that fetches all of MNIST.
import { get, post } from "../lib/api.js";
import { once } from "../lib/actions.js";
import { $, setText } from "../lib/dom.js";
import { say } from "../lib/say.js";
import { polling } from "../lib/runs.js";

const WORDS = {
  starter: say("Using the starter sample: 10,000 of MNIST's digits."),
  mnist: say("Using all 60,000 of MNIST's digits."),
};

/** What stands in the way of training on the chosen data, if anything does. */
export function dataProblem({ data, download }) {
  if (!Object.hasOwn(WORDS, data))
    return say("There is no data named “{data}”. Choose some.", { data });
  if (data === "mnist" && download.best !== "mnist") {
    return say(
      "These settings ask for all of MNIST, which is not here yet. Fetch it, or choose the " +
        "starter sample.",
    );
  }
}

export function dataChooser(state) {
  const choice = $("#recipe").elements.data;
  const poller = polling(async () => {
    const download = await get("lab/data");
    const hasArrived = download.best !== state.now.download.best;
    state.set({ download, ...(hasArrived && { data: download.best }) });
    return download.fetching;
  });

  state.watch(
    ({ data, download: { best, fetching, fetched, error } }) => {
      // The address always names the data, since another server's best may differ.
      if (data === null) return state.set({ data: best });
      const failure = best !== "mnist" && error;
      const problem = fetching ? "" : [failure, dataProblem(state.now)].filter(Boolean).join(" ");
      choice.value = data;
      $("#fetch").hidden = best === "mnist" || fetching;
      Object.assign($("#fetched"), { hidden: !fetching, value: fetched });
      setText($("#data-words"), fetching ? say("Fetching MNIST…") : problem || WORDS[data]);
      $("#data-words").classList.toggle("error", Boolean(problem));
    },
    ["data", "download"],
  );

  choice.onchange = () => state.set({ data: choice.value });
  $("#fetch").onclick = once(async () => {
    await post("lab/data");
    poller.now();
  });
  return poller;
}
