// The strip of steps from the drawing to the network's input.
import { $, el } from "../lib/dom.js";
import { figure, fromPixels, tile, unpack } from "../lib/tiles.js";

const STEPS = {
  ink: "Find the ink",
  cropped: "Crop to one digit",
  fitted: "Fit it into 20×20",
  inked: "Set the pen's width, and centre by mass",
};

export function showPreparation({ preparation, input, status }) {
  if (!preparation) {
    const words = status === "empty" ? "Draw something first." : "This image came ready prepared.";
    $("#strip").replaceChildren(el("p", {}, words));
    return;
  }
  const steps = Object.entries(STEPS).map(([name, words]) => [unpack(preparation[name]), words]);
  steps.push([fromPixels(input), "The input: 28×28"]);
  $("#strip").replaceChildren(
    ...steps.map(([tiles, words], index) => figure(tile(tiles), `${index + 1}. ${words}`)),
  );
}
