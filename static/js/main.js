// Starts the page.
import { drawView } from "./draw/view.js";
import { $, $$ } from "./lib/dom.js";
import { keepFocus } from "./lib/focus.js";
import { connectLanguages } from "./lib/language.js";
import { connectTheme } from "./lib/theme.js";
import { followOldLinks, Views } from "./lib/views.js";

followOldLinks();
keepFocus();
connectLanguages();

const draw = drawView();
const setUps = { draw: () => draw };
// Every other view names its module, which is fetched now: a browser never retries an import.
for (const { dataset } of $$("a[data-module]")) {
  const module = import(dataset.module);
  module.catch(() => {}); // Leaving the page cuts it short. A view that is opened reports it.
  setUps[dataset.view] = async () => (await module).default({ lookInside, drawnDigit: draw.digit });
}
const views = new Views(setUps);
connectTheme($("#theme"));

/** Opens the first view on a model, and perhaps on an image of its [height, width]. */
function lookInside(model, pixels, size) {
  views.go("draw");
  draw.use(model, pixels, size);
}
