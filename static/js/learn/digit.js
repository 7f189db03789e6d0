// The digit that every figure works on: drawn here, brought from Draw, or borrowed from MNIST.
import { Pad } from "../lib/pad.js";
import { sheetOfPixels } from "../lib/pictures.js";
import { reporting } from "../lib/actions.js";
import { get, newestWins, post } from "../lib/api.js";
import { $, setAria, setText } from "../lib/dom.js";
import { say } from "../lib/say.js";
import { fromPixels, paint } from "../lib/tiles.js";

const PAD_SIDE = 220;

/** Keeps `state.digit` as { pixels, label, isOwn }. Returns a function to hand it one from Draw. */
export async function yourDigit(state) {
  const first = JSON.parse(sessionStorage.digit ?? "null") ?? (await get("learn/example/0"));
  let borrowed = 0;
  let lastFromDraw = null;

  const read = newestWins(async () => {
    const { drawing } = pad;
    if (drawing.isEmpty || drawing.isPicture) return;
    const digit = await post("learn/digit", drawing.body);
    if (drawing.sheet === pad.drawing.sheet) state.set({ digit: { ...digit, isOwn: true } });
  });
  const pad = new Pad($("#digit-canvas"), PAD_SIDE, PAD_SIDE, read);

  function lay(digit) {
    pad.show(sheetOfPixels(digit.pixels));
    state.set({ digit });
  }

  lay(first);
  state.watch(
    ({ digit }) => {
      sessionStorage.digit = JSON.stringify(digit);
      $("#digit-label").value = digit.label;
      paint($("#digit-toggle canvas"), fromPixels(digit.pixels));
      const words = digit.isOwn
        ? say("The figures use your digit.")
        : say("A borrowed digit. Draw over it!");
      setText($("#digit-words"), words);
    },
    ["digit"],
  );
  $("#digit-label").onchange = ({ target }) =>
    state.set({ digit: { ...state.now.digit, label: Number(target.value) } });
  $("#digit-clear").onclick = () => pad.clear();
  $("#digit-example").onclick = reporting(async () =>
    lay(await get(`learn/example/${++borrowed}`)),
  );
  $("#digit-toggle").onclick = () => openPad(!$("#your-digit").classList.contains("open"));

  return (digit) => {
    if (!digit || String(digit.pixels) === lastFromDraw) return;
    lastFromDraw = String(digit.pixels);
    lay({ ...digit, isOwn: true });
  };
}

/** In a narrow window the pad is a drawer. In a wide one it is always there. */
export function openPad(isOpen) {
  $("#your-digit").classList.toggle("open", isOpen);
  setAria($("#digit-toggle"), { expanded: isOpen });
}
