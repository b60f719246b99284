// The theme's colours for canvases. styles/theme.css defines them.
import { computed } from "@preact/signals";
import { theme } from "../app/theme";
import { clamp } from "./geometry";

const NAMES = [
  "ink",
  "muted",
  "faint",
  "line",
  "surface",
  "sunken",
  "ground",
  "floor",
  "wall",
  "blue",
  "orange",
  "green",
  "vermilion",
  "purple",
  "sky",
] as const;

export type Colour = (typeof NAMES)[number];
export type Palette = Record<Colour, string>;

export const palette = computed(() => {
  void theme.value;
  const style = getComputedStyle(document.documentElement);
  return Object.fromEntries(
    NAMES.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]),
  ) as Palette;
});

export const SERIES: Colour[] = ["blue", "orange", "green", "purple"];

export const FONT = "500 11px Inter, system-ui, sans-serif";

/** Of #rgb or #rrggbb. */
export function channels(colour: string): number[] {
  const digits = colour.length === 4 ? colour.replace(/\w/g, "$&$&") : colour;
  return [1, 3, 5].map((at) => Number.parseInt(digits.slice(at, at + 2), 16));
}

export const translucent = (colour: string, opacity: number) =>
  `rgb(${channels(colour).join(" ")} / ${clamp(opacity, 0, 1).toFixed(3)})`;

/** Orange above zero and blue below, at full strength at ±1. */
export const diverging = (colours: Palette, value: number) =>
  translucent(value < 0 ? colours.blue : colours.orange, Math.abs(value));
