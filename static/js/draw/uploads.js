// Opens pictures by upload, drop or paste, and steps through the pages of a PDF or TIFF. The drawing
// gives way only to a file that was decoded.
import { retryWhileOffline } from "../lib/api.js";
import { $, setAria, setText } from "../lib/dom.js";
import { Drawing } from "../lib/drawing.js";
import { sheetOfFile, sheetOfPage } from "../lib/pictures.js";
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

/** Make the pager work. Return `turnTo(page)`, and `drawingOf(file, page)` to read one unseen. */
export function connectPages(state) {
  let seen = new Map(); // the newest drawing of each page of one file, with what was erased on it
  let fileKey;
  let wanted = null; // Clicks count on from the page on its way, or from one that failed.

  async function drawingOf(file, page) {
    const drawing = file.key === fileKey && seen.get(page);
    return drawing || new Drawing(await sheetOfPage(file, page));
  }

  async function turnTo(page) {
    const { file } = state.now.drawing.sheet;
    if (page < 1 || page > file.pages) return;
    const opening = (wanted = { page });
    const isWanted = () => state.now.openingFile === opening;
    state.set({ openingFile: opening, notice: "" });
    try {
      const drawing = await retryWhileOffline(() => isWanted() && drawingOf(file, page));
      if (isWanted() && drawing !== state.now.drawing) yourDrawing.push(drawing);
    } catch (error) {
      const notice = say("Page {page} was not opened. {why}", { page, why: error.message });
      if (isWanted()) state.set({ notice });
    } finally {
      if (isWanted()) state.set({ openingFile: null });
    }
  }

  const step = (by) => turnTo((wanted ?? state.now.drawing.sheet).page + by);
  $("#previous-page").onclick = () => step(-1);
  $("#next-page").onclick = () => step(1);

  state.watch(
    ({ drawing }) => {
      const { file, page } = drawing.sheet;
      wanted = null;
      $("#pager").hidden = !(file?.pages > 1);
      if (!file) return;
      if (file.key !== fileKey) [fileKey, seen] = [file.key, new Map()];
      seen.set(page, drawing);
      setText($("#page-number"), say("Page {page} of {pages}", { page, pages: file.pages }));
      setAria($("#previous-page"), { disabled: page === 1 });
      setAria($("#next-page"), { disabled: page === file.pages });
    },
    ["drawing"],
  );
  return { turnTo, drawingOf };
}
