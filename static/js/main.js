// Starts the page, and connects the header's controls: the language, the theme and the menu.
import drawView from "./draw/view.js";
import { currentView, reloadWith } from "./lib/address.js";
import { $, $$, setAria, setText } from "./lib/dom.js";
import { fixed } from "./lib/format.js";
import { keepFocus, keepScrollPositions } from "./lib/place.js";
import { say } from "./lib/say.js";
import { browserStorage } from "./lib/storage.js";
import { isPlainClick, startViews } from "./lib/views.js";
import { restoreDrawing } from "./lib/your-drawing.js";

keepFocus();
connectLanguages();
connectTheme($("#theme"));
if ($("#menu-button")) connectMenu($("#menu-button"));
await restoreDrawing();
startViews({ draw: drawView });
keepScrollPositions();

/** Make the language links keep the visitor's place, and number fields take a decimal comma. */
function connectLanguages() {
  if (fixed(0.5).includes(",")) addEventListener("beforeinput", acceptDecimalComma);
  for (const link of $$("a[hreflang]")) {
    link.addEventListener("click", (event) => {
      if (!isPlainClick(event)) return;
      event.preventDefault();
      reloadWith({ lang: link.hreflang }); // The server writes the page in its language.
    });
  }
}

/** A browser that is set to English drops the comma from 0,1 as it is typed, which leaves 1. */
function acceptDecimalComma(event) {
  if (event.target.type !== "number" || !/^[-\d]*,\d*$/.test(event.data)) return;
  event.preventDefault();
  document.execCommand("insertText", false, event.data.replace(",", "."));
}

/**
 * Make `button` switch the theme, which follows the system's until then. The window gets
 * "themechange", so that canvases can repaint.
 */
function connectTheme(button) {
  const { dataset } = document.documentElement;
  const darkSystem = matchMedia("(prefers-color-scheme: dark)");
  const announce = () => dispatchEvent(new Event("themechange"));
  darkSystem.addEventListener("change", announce);
  button.addEventListener("click", () => {
    const isDark = dataset.theme ? dataset.theme === "dark" : darkSystem.matches;
    dataset.theme = isDark ? "light" : "dark";
    browserStorage.save("theme", dataset.theme);
    announce();
  });
  const chosen = browserStorage.load("theme");
  if (chosen) dataset.theme = chosen;
}

/** Make `button` open and close the menu. While a view from the menu is on screen, it names that. */
function connectMenu(button) {
  const isOpen = () => button.getAttribute("aria-expanded") === "true";
  const close = () => setAria(button, { expanded: false });
  const showCurrentView = () => {
    const tab = $(`#menu [data-view=${currentView()}]`);
    setText(button, tab?.textContent ?? say("More"));
    button.classList.toggle("current", Boolean(tab));
  };
  addEventListener("click", ({ target }) => {
    if (isOpen() && $("#menu").contains(document.activeElement)) button.focus();
    setAria(button, { expanded: target === button && !isOpen() });
  });
  addEventListener("pointerdown", ({ target }) => target.closest?.(".masthead") || close());
  addEventListener("keydown", ({ key }) => {
    if (key !== "Escape" || !isOpen()) return;
    close();
    button.focus();
  });
  addEventListener("navigate", showCurrentView);
  showCurrentView();
}
