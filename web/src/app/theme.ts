import { computed, signal } from "@preact/signals";
import { remembered } from "./preferences";

const darkness = matchMedia("(prefers-color-scheme: dark)");
const system = signal(darkness.matches ? "dark" : "light");
darkness.addEventListener("change", ({ matches }) => {
  system.value = matches ? "dark" : "light";
});

const chosen = remembered<string | null>("theme", null);

/** Reading it puts the theme's CSS variables in force. */
export const theme = computed(() => {
  const name = chosen.value ?? system.value;
  document.documentElement.dataset.theme = name;
  return name;
});

/** Going back to the system's theme also goes back to following it. */
export function toggleTheme(): void {
  const other = theme.value === "dark" ? "light" : "dark";
  chosen.value = other === system.value ? null : other;
}
