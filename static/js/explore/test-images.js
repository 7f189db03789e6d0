// Uploads test images for a model that has the visitor's own classes or image size.
import { LONG_TIMEOUT, post, takeUpload } from "../lib/api.js";
import { $, setText } from "../lib/dom.js";
import { dataName } from "../lib/model-choice.js";
import { say } from "../lib/say.js";
import { ignoringRepeats } from "../lib/toast.js";

/** Connect the upload's controls. `fetchInfo` fetches the model's description again afterwards. */
export function connectTestImages(state, fetchInfo) {
  $("#choose-images").onclick = ignoringRepeats(() => $("#images-file").click());
  $("#images-file").onchange = async ({ target }) => {
    const { model } = state.now;
    state.set({ upload: { isBusy: true } });
    try {
      await post("lab/explore/images", takeUpload(target), { model }, LONG_TIMEOUT);
      await fetchInfo();
      state.set({ upload: {} });
    } catch ({ message }) {
      state.set({ upload: { model, error: message } });
    }
  };
  state.watch(showUpload, ["info", "part", "model", "upload"]);
}

function showUpload({ info, part, model, upload }) {
  const sample = info?.sample;
  $("#own-images").hidden = !info || info.reads_digits || part === "fool";
  $("#own-images").classList.toggle("settled", Boolean(sample));
  $("#choose-images").classList.toggle("primary", !sample);
  setText($("#images-error"), upload.model === model ? upload.error : "");
  setText($("#own-images-words"), upload.isBusy ? say("Reading…") : describeSource(sample));
}

function describeSource(sample) {
  if (sample) return say("The test images are from {data}.", { data: dataName(sample.data) });
  return say(
    "This model has its own classes or image size, and a model file holds no images. To test " +
      "it, give it some: a .zip with a folder for each class, an .npz or a .csv.",
  );
}
