// The choice of a light or dark page, over the system's.

function remembered(): string | null {
  try {
    return localStorage.getItem("theme");
  } catch {
    return null;
  }
}

export function restoreTheme(): void {
  document.documentElement.style.colorScheme = remembered() ?? "";
}

export function toggleTheme(): void {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const chosen = (style.colorScheme || system) === "dark" ? "light" : "dark";
  style.colorScheme = chosen === system ? "" : chosen;
  try {
    localStorage.setItem("theme", style.colorScheme);
  } catch {
    // The choice then lasts as long as the page.
  }
}
