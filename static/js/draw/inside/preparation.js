// The "Drawing to input" panel: the line with the characters found along it, and then each step
// from the ink to the network's input.
import { $, el, setStyle } from "../../lib/dom.js";
import { say } from "../../lib/say.js";
import { figure, fromPixels, paint, tile, decodeTiles } from "../../lib/tiles.js";

const STEP_CAPTIONS = {
  ink: say("Find the ink"),
  cropped: say("Crop to one shape"),
  fitted: say("Fit it into 20×20"),
  inked: say("Set the pen's width, and centre by mass"),
};

/** Fill the panel with the pictures in the reply's `preparation`. */
export function showPreparation(state) {
  const { preparation, input, size } = state.now.reply;
  $("#line").hidden = !preparation.line;
  if (preparation.line) showLine(state);

  const steps = Object.entries(preparation.steps).map(([name, tiles]) => [
    decodeTiles(tiles),
    STEP_CAPTIONS[name],
  ]);
  const lastCaption = steps.length ? say("The input") : say("The whole picture is the input");
  if (input) steps.push([fromPixels(input, size), `${lastCaption}: ${size[1]}×${size[0]}`]);
  $("#steps").hidden = !input;
  $("#strip").replaceChildren(
    ...steps.map(([tiles, caption], index) => figure(tile(tiles), `${index + 1}. ${caption}`)),
  );
}

function showLine(state) {
  const { preparation, digits, shape: chosen } = state.now.reply;
  const strip = decodeTiles(preparation.line.strip);
  paint($("#line-strip"), strip);
  setStyle($("#line"), { "--aspect": strip.width / strip.height });
  const characterButton = ({ shape, along }) => {
    const attributes = {
      style: { left: `${100 * along}%` },
      "aria-pressed": shape === chosen,
      "data-key": shape,
      onclick: () => state.set({ shape }),
    };
    return el("button", attributes, digits[shape].character);
  };
  $("#line-found").replaceChildren(...preparation.line.found.map(characterButton));
}
