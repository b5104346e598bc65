// The page follows the system's light or dark until the reader switches. A browser may refuse the page its storage.
const KEY = "baton-theme";

export function restoreTheme(): void {
  try {
    document.documentElement.style.colorScheme = localStorage.getItem(KEY) ?? "";
  } catch {
    // The system's theme stands.
  }
}

export function switchTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  try {
    localStorage.setItem(KEY, style.colorScheme);
  } catch {
    // The choice lasts until the page is loaded again.
  }
}
