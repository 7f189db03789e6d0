// Starts the page.
import drawView from "./draw/view.js";
import { $, $$ } from "./lib/dom.js";
import { keepFocus } from "./lib/focus.js";
import { connectLanguages } from "./lib/language.js";
import { connectMenu } from "./lib/menu.js";
import { keepScrollPositions } from "./lib/scrolling.js";
import { connectTheme } from "./lib/theme.js";
import { startViews } from "./lib/views.js";
import { restoreDrawing } from "./lib/your-drawing.js";

keepFocus();
connectLanguages();
connectTheme($("#theme"));

// Draw is imported above, so that its pad works as soon as the page has loaded. The other views are
// fetched now rather than when they are opened, because a browser never retries a failed import.
const setUps = { draw: drawView };
for (const { dataset } of $$("a[data-module]:not([data-view=draw])")) {
  const module = import(dataset.module);
  module.catch(() => {}); // The failure is reported when that view is opened.
  setUps[dataset.view] = async () => (await module).default();
}

await restoreDrawing();
startViews(setUps);
keepScrollPositions();
if ($("#menu-button")) connectMenu($("#menu-button"));
