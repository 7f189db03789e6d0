// Starts the page.
import drawView from "./draw/view.js";
import { connectHeader } from "./lib/header.js";
import { keepFocus, keepScrollPositions } from "./lib/place.js";
import { startViews } from "./lib/views.js";
import { restoreDrawing } from "./lib/your-drawing.js";

keepFocus();
connectHeader();
await restoreDrawing();
startViews({ draw: drawView });
keepScrollPositions();
