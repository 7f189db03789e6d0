// From the drawing to the network's input: the line with what was found along it, then the steps.
import { $, el, setStyle } from "../../lib/dom.js";
import { say } from "../../lib/say.js";
import { figure, fromPixels, paint, tile, unpack } from "../../lib/tiles.js";

const STEPS = {
  ink: say("Find the ink"),
  cropped: say("Crop to one shape"),
  fitted: say("Fit it into 20×20"),
  inked: say("Set the pen's width, and centre by mass"),
};

export function showPreparation(state) {
  const { preparation, input, size } = state.now.reply;
  $("#line").hidden = !preparation.line;
  if (preparation.line) showLine(state);

  const steps = Object.entries(preparation.steps).map(([name, tiles]) => [
    unpack(tiles),
    STEPS[name],
  ]);
  const last = steps.length ? say("The input") : say("The whole picture is the input");
  if (input) steps.push([fromPixels(input, size), `${last}: ${size[1]}×${size[0]}`]);
  $("#steps").hidden = !input;
  $("#strip").replaceChildren(
    ...steps.map(([tiles, words], index) => figure(tile(tiles), `${index + 1}. ${words}`)),
  );
}

function showLine(state) {
  const { preparation, digits, shape: chosen } = state.now.reply;
  const strip = unpack(preparation.line.strip);
  paint($("#line-strip"), strip);
  setStyle($("#line"), { "--aspect": strip.width / strip.height });
  const tag = ({ shape, along }) => {
    const attributes = {
      style: { left: `${100 * along}%` },
      "aria-pressed": shape === chosen,
      "data-key": shape,
      onclick: () => state.set({ shape }),
    };
    return el("button", attributes, digits[shape].character);
  };
  $("#line-found").replaceChildren(...preparation.line.found.map(tag));
}
