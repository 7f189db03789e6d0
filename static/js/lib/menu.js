// On a narrow screen, the lab's tabs and the preferences fold into a menu.
import { $, setAria, setText } from "./dom.js";
import { say } from "./say.js";

/** Make `button` open and close the menu. While a view from the menu is on screen, it names that. */
export function connectMenu(button) {
  const isOpen = () => button.getAttribute("aria-expanded") === "true";
  const close = () => setAria(button, { expanded: false });
  const showCurrentView = () => {
    const tab = $("#menu [aria-current=page]");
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
