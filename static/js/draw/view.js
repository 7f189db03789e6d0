// The first view: whenever the drawing or a choice changes, ask the server and show its reply.
import { Inside } from "../inside/inside.js";
import { NetworkPicture } from "../inside/picture.js";
import { recall, remember } from "../lib/address.js";
import { newestWins, post, reporting } from "../lib/api.js";
import { $, $$, el, setText, toast } from "../lib/dom.js";
import { offerModels } from "../lib/models.js";
import { fromPixels, paint } from "../lib/tiles.js";
import { Answer } from "./answer.js";
import { Examples } from "./examples.js";
import { showOutlines } from "./outlines.js";
import { Pad } from "./pad.js";
import { connectTools } from "./tools.js";

export function drawView() {
  const pad = new Pad($("#canvas"), 600, 400, onDrawing);
  const examples = new Examples(pad);
  const inside = new Inside(() => refresh());
  const answer = new Answer($("#result"), $("#bars"));
  const duel = ["#first", "#second"].map((side) => new Answer($(side), $(`${side} .bars`)));
  const rivalPicture = new NetworkPicture($("#rival-network"));
  const hint = [...$("#hint").childNodes];
  let model = recall("model");
  let shape = 0;
  let latest = null;
  let lastStroke = -Infinity;

  const refresh = newestWins(
    async () => {
      const [body, asked, rival] = [{ ...pad.body(), shape }, model, $("#rival").value];
      const reply = await post(
        "inspect",
        { ...body, ...inside.question() },
        { model: asked ?? "" },
      );
      if (asked !== model) return;
      const isDrawing = pad.isDrawing || examples.isPlaying;
      const timing = { isDrawing, mayGoOn: !pad.picture && performance.now() - lastStroke < 300 };
      show(reply, timing);
      $("#comparison").hidden = !rival;
      if (rival) compare(reply, await post("inspect", body, { model: rival }), timing);
    },
    (error) => {
      if (error.status === 404) {
        toast(error.message);
        $("#rival").value = "";
        use(null);
        listModels();
        return;
      }
      answer.fail(error.message);
      $("#outlines").replaceChildren();
      if ($("#correct")) $("#correct").hidden = true;
    },
  );

  const listModels = newestWins(async () => {
    const run = model?.startsWith("run:") ? [[model, "your run"]] : [];
    await offerModels($("#model"), model ?? "cnn", run);
    await offerModels($("#rival"), undefined, [["", "none"]]);
  });

  function onDrawing() {
    const isUnshown = pad.picture && !pad.picture.image;
    $("#hint").hidden = !pad.isEmpty && !isUnshown;
    $("#hint").replaceChildren(...(isUnshown ? [pad.picture.name] : hint));
    shape = 0;
    lastStroke = performance.now();
    refresh();
  }

  function show(reply, timing) {
    latest = reply;
    inside.show(reply, timing); // First, or measuring its canvas would force an extra layout.
    answer.show(reply, timing);
    $("#result .words").ariaBusy = timing.isDrawing;
    paint($("#seen"), fromPixels(reply.input));
    showOutlines(reply, pad, timing.isDrawing, (index) => {
      shape = index;
      refresh();
    });
    if ($("#correct")) $("#correct").hidden = reply.status === "empty";
  }

  function compare(first, second, timing) {
    [first, second].forEach((reply, side) => {
      duel[side].show(reply, timing);
      setText($$(".duel h3")[side], `${reply.model}, ${side ? "below" : "above"}`);
    });
    rivalPicture.show(second, timing);
  }

  function use(name, pixels) {
    model = name;
    remember({ model });
    inside.forget();
    if (pixels) {
      examples.stop();
      const image = paint(el("canvas"), fromPixels(pixels));
      pad.show({ body: { pixels, prepared: true }, image });
    }
    refresh();
  }

  const keepExample = reporting(async ({ target }) => {
    await post("lab/examples", { pixels: latest.input, label: Number(target.value) });
    toast(`Kept as a ${target.value}. Review it, and learn from it, under Teach.`);
  });

  connectTools(pad, examples);
  $("#model").addEventListener("change", ({ target }) => use(target.value));
  $("#rival").addEventListener("change", refresh);
  for (const button of $$("#correct button")) button.addEventListener("click", keepExample);

  return {
    use,
    show() {
      listModels();
      refresh();
    },
  };
}
