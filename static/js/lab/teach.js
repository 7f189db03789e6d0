// The Teach view: review the kept examples, and fine-tune a copy of a model on them.
import { recall } from "../lib/address.js";
import { get, newestWins, post, remove, reporting } from "../lib/api.js";
import { $, el, setText } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { offerModels } from "../lib/models.js";
import { figure, fromPixels, tile } from "../lib/tiles.js";

export default function teachView({ lookInside }) {
  let taught;

  const refresh = newestWins(async () => {
    const { examples, unreadable } = await get("lab/examples");
    const title = examples.length ? `Your examples: ${examples.length}` : "No examples yet";
    setText($("#examples-title"), title);
    setText($("#unreadable"), unreadable.length ? `Cannot be read: ${unreadable.join(", ")}` : "");
    $("#learn").disabled = !examples.length;
    $("#examples").replaceChildren(...examples.toSorted((a, b) => a.label - b.label).map(card));
  });

  function card({ id, label, pixels }) {
    const onclick = reporting(async () => {
      await remove(`lab/examples/${encodeURIComponent(id)}`);
      refresh();
    });
    const removal = el("button", { onclick, "aria-label": `Remove this ${label}` }, "×");
    return figure(tile(fromPixels(pixels)), el("strong", {}, `${label} `), removal);
  }

  $("#learn").addEventListener("click", async () => {
    const change = ([before, after]) => `${percent(before)} before and ${percent(after)} now`;
    $("#learn").disabled = true;
    setText($("#teach-words"), "Learning… This takes a few seconds.");
    try {
      const { name, count, right, starter } = await post(
        "lab/teach",
        {},
        { model: $("#teach-model").value },
      );
      taught = name;
      const words = `Right on your examples: ${change(right.map((n) => n / count))}. On the starter sample's test digits: ${change(starter)}.`;
      setText($("#teach-words"), `Saved as ${name}. ${words}`);
    } catch (error) {
      setText($("#teach-words"), error.message);
    }
    $("#use-taught").hidden = !taught;
    $("#learn").disabled = false;
  });
  $("#use-taught").addEventListener("click", () => lookInside(taught));

  return {
    show: newestWins(async () => {
      await offerModels($("#teach-model"), recall("model"));
      refresh();
    }),
  };
}
