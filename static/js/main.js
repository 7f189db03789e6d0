// Starts the page.
import * as draw from "./draw/view.js";
import { openView } from "./lib/address.js";
import { $, $$ } from "./lib/dom.js";
import { keepFocus } from "./lib/focus.js";
import { connectLanguages } from "./lib/language.js";
import { connectMenu } from "./lib/menu.js";
import { connectTheme } from "./lib/theme.js";
import { startViews } from "./lib/views.js";
import { restoreDrawing, startVisit } from "./lib/your-drawing.js";

keepFocus();
connectLanguages();
connectTheme($("#theme"));

// Every view's module is fetched now, because a browser never retries an import after an outage.
const modules = { draw };
for (const { dataset } of $$("a[data-module]")) {
  if (dataset.view in modules) continue;
  modules[dataset.view] = import(dataset.module);
  modules[dataset.view].catch(() => {}); // The failure is reported when that view is opened.
}

await restoreDrawing();
startViews(async (name) =>
  (await modules[name]).default({ lookInside, drawnDigit: draw.drawnDigit }),
);
if ($("#menu-button")) connectMenu($("#menu-button"));

function lookInside(model, pixels, size) {
  if (!pixels) return openView("draw", { model });
  startVisit({ kind: "test", pixels, size }, { view: "draw", changes: { model } });
}
