// Test images for a model of the visitor's own classes.
import { dataName } from "../lab/data.js";
import { once } from "../lib/actions.js";
import { PATIENT, post } from "../lib/api.js";
import { $, setText } from "../lib/dom.js";
import { say } from "../lib/say.js";

export function connectUpload(state, describeModel) {
  $("#choose-images").onclick = once(() => $("#images-file").click());
  $("#images-file").onchange = async ({ target }) => {
    const { model } = state.now;
    const body = new FormData();
    body.append("file", target.files[0]);
    target.value = "";
    state.set({ upload: { isBusy: true } });
    try {
      await post("lab/explore/images", body, { model }, PATIENT);
      await describeModel();
      state.set({ upload: {} });
    } catch ({ message }) {
      state.set({ upload: { model, error: message } });
    }
  };

  state.watch(
    ({ facts, part, model, upload }) => {
      $("#own-images").hidden = !facts || facts.reads_digits || part === "fool";
      $("#own-images").classList.toggle("settled", Boolean(facts?.sample));
      $("#choose-images").classList.toggle("primary", !facts?.sample);
      setText($("#images-error"), upload.model === model ? upload.error : "");
      setText($("#own-images-words"), upload.isBusy ? say("Reading…") : wordsFor(facts?.sample));
    },
    ["facts", "part", "model", "upload"],
  );
}

const wordsFor = (sample) =>
  sample
    ? say("The test images are from {data}.", { data: dataName(sample.data) })
    : say(
        "This model has its own classes or image size, and a model file holds no images. To test " +
          "it, give it some: a .zip with a folder for each class, an .npz or a .csv.",
      );
