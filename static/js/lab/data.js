// Which data is in use, and the one click that fetches all of MNIST.
import { recall } from "../lib/address.js";
import { get, post, reporting } from "../lib/api.js";
import { $, setText } from "../lib/dom.js";
import { polling } from "./feed.js";

const WORDS = {
  starter: "Using the starter sample: 10,000 of MNIST's digits.",
  mnist: "Using all 60,000 of MNIST's digits.",
};

export function dataChooser() {
  const choice = $("#recipe").elements.data;
  const watcher = polling(async () => {
    const { best, fetching, fetched, error } = await get("lab/data");
    const isMissing = best !== "mnist";
    $('[value="mnist"]', choice).disabled = isMissing;
    choice.value = recall("data") === "starter" ? "starter" : best;
    $("#fetch").hidden = !isMissing || fetching;
    Object.assign($("#fetched"), { hidden: !fetching, value: fetched });
    const news = fetching ? "Fetching MNIST… " : isMissing && error ? `${error} ` : "";
    setText($("#data-words"), news + WORDS[choice.value]);
    $("#data-words").classList.toggle("error", Boolean(isMissing && error));
    return fetching;
  });
  const fetchAll = reporting(async () => {
    await post("lab/data");
    watcher.now();
  });
  $("#fetch").addEventListener("click", fetchAll);
  choice.addEventListener("change", watcher.now);
  return watcher;
}
