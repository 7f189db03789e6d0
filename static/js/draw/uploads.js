// Images by upload, drop or paste. The drawing gives way only to a file that could be decoded.
import { patiently } from "../lib/api.js";
import { $ } from "../lib/dom.js";
import { say } from "../lib/say.js";
import { sheetOfFile } from "../lib/pictures.js";

export function connectUploads(state, show) {
  const isShown = () => !$("#view-draw").hidden;

  async function open(file) {
    if (!file) return;
    state.set({ opening: file, notice: "" });
    // A newer file, or a stroke, takes the place of one that is still on its way.
    const isWanted = () => state.now.opening === file;
    try {
      const sheet = await patiently(() => isWanted() && sheetOfFile(file));
      if (isWanted()) show(sheet);
    } catch (error) {
      const notice = say("{name} was not opened. {why}", { name: file.name, why: error.message });
      if (isWanted()) state.set({ opening: null, notice });
    }
  }

  $("#upload").addEventListener("click", () => $("#file").click());
  $("#file").addEventListener("change", ({ target }) => {
    open(target.files[0]);
    target.value = "";
  });
  addEventListener("paste", (event) => isShown() && open(event.clipboardData.files[0]));
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!isShown()) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") open(event.dataTransfer.files[0]);
    });
  }
}
