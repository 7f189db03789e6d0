// The page is light or dark as the system is, until the visitor chooses.
import { browserStorage } from "./storage.js";

/** Make `button` switch the theme. The window gets "themechange", so that canvases can repaint. */
export function connectTheme(button) {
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
