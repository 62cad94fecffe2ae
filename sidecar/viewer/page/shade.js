// Light or dark. The page follows the system or the editor until the user chooses otherwise.

const SHADE_KEY = "decide.shade";

function isDark() {
  const scheme = getComputedStyle(document.body).colorScheme;
  return scheme === "dark" || (scheme !== "light" && matchMedia("(prefers-color-scheme: dark)").matches);
}

/** A browser may refuse storage. The choice then lasts as long as the page. */
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export function switchShade() {
  const { style } = document.body;
  const wantsDark = !isDark();
  style.colorScheme = "";
  if (isDark() !== wantsDark) style.colorScheme = wantsDark ? "dark" : "light";
  stored((storage) => storage.setItem(SHADE_KEY, style.colorScheme));
}

document.body.style.colorScheme = stored((storage) => storage.getItem(SHADE_KEY)) ?? "";
