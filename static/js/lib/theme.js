// Light or dark: the system's choice, until the visitor makes one. Canvases hear "themechange".

export function connectTheme(button) {
  const root = document.documentElement;
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const announce = () => dispatchEvent(new Event("themechange"));
  systemIsDark.addEventListener("change", announce);
  button.addEventListener("click", () => {
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : systemIsDark.matches;
    localStorage.theme = root.dataset.theme = isDark ? "light" : "dark";
    announce();
  });
  if (localStorage.theme) root.dataset.theme = localStorage.theme;
}
