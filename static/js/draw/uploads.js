// Opens pictures by upload, drop or paste. The drawing gives way only to a file that was decoded.
import { retryWhileOffline } from "../lib/api.js";
import { $ } from "../lib/dom.js";
import { Drawing } from "../lib/drawing.js";
import { sheetOfFile } from "../lib/pictures.js";
import { say } from "../lib/say.js";
import { yourDrawing } from "../lib/your-drawing.js";

/** Make the Upload button work, and accept a dropped or pasted file while Draw is on screen. */
export function connectUploads(state) {
  async function open([file, ...others]) {
    if (!file) return;
    if (others.length) {
      return state.set({ notice: say("The pad takes one picture at a time. Choose one of them.") });
    }
    state.set({ openingFile: file, notice: "" });
    // A newer file, or a stroke, takes the place of a file that is still on its way.
    const isWanted = () => state.now.openingFile === file;
    try {
      const sheet = await retryWhileOffline(() => isWanted() && sheetOfFile(file));
      if (isWanted()) yourDrawing.push(new Drawing(sheet));
    } catch (error) {
      const notice = say("{name} was not opened. {why}", { name: file.name, why: error.message });
      if (isWanted()) state.set({ openingFile: null, notice });
    }
  }

  function drop({ files }) {
    if (files.length) return open(files);
    state.set({ notice: say("That is a link or text. Save the picture, and drop its file here.") });
  }

  $("#upload").onclick = () => $("#file").click();
  $("#file").onchange = ({ target }) => {
    open(target.files);
    target.value = "";
  };
  addEventListener("paste", (event) => state.isOnScreen && open(event.clipboardData.files));
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!state.isOnScreen) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") drop(event.dataTransfer);
    });
  }
}
