// Light or dark: the system's, unless the user has switched to the other.

const KEY = "dryfit-theme";
const root = document.documentElement;
const system = matchMedia("(prefers-color-scheme: dark)");

// This file is also a script of its own, which runs before the page is first drawn.
try {
  const chosen = localStorage.getItem(KEY);
  if (chosen === "light" || chosen === "dark") root.dataset.theme = chosen;
} catch {
  // The browser's settings forbid storage.
}

function isDark(): boolean {
  return root.dataset.theme ? root.dataset.theme === "dark" : system.matches;
}

export function onTheme(tell: (dark: boolean) => void): void {
  const update = () => tell(isDark());
  system.addEventListener("change", update);
  new MutationObserver(update).observe(root, { attributeFilter: ["data-theme"] });
  update();
}

/** Switching back to the system's theme goes back to following it. */
export function switchTheme(): void {
  const dark = !isDark();
  if (dark === system.matches) delete root.dataset.theme;
  else root.dataset.theme = dark ? "dark" : "light";
  try {
    if (root.dataset.theme) localStorage.setItem(KEY, root.dataset.theme);
    else localStorage.removeItem(KEY);
  } catch {
    // Then it lasts as long as the page.
  }
}
