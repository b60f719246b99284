// How names and numbers read in a figure.
import { words } from "../ui/format";
import type { Coordinates, Point } from "./results";

export function rounded(value: number): string {
  return String(Number(Math.abs(value) >= 1000 ? value.toFixed(0) : value.toPrecision(3)));
}

export function percent(value: number): string {
  return `${Number((100 * value).toFixed(1))}%`;
}

/** A coordinate is null where the parameter is unset, or the controller has none of that name. */
export const valueName = (value: unknown) => String(value ?? "none");

/** Most schedules have one entry, so its number is left out. */
export function coordinateName(name: string): string {
  return words(name.replace(/^schedule\.0\./, "scheduled "));
}

/** A number or a boolean is given with its name, and a string alone. */
export function placeName(at: Coordinates): string {
  return Object.entries(at)
    .filter(([, value]) => value !== null)
    .map(([name, value]) =>
      typeof value === "string" ? value : `${coordinateName(name)} ${value}`,
    )
    .join(", ");
}

export function describe(point: Point): string {
  const show = point.isRate ? percent : rounded;
  const interval = `${show(point.low)} to ${show(point.high)}`;
  return `${placeName(point.at)}\n${show(point.value)} (${interval}), ${point.count} trials`;
}

export const CENTRED = { labelAnchor: "center", labelArrow: "none" } as const;

/** The axis for an outcome or a measure. */
export function quantityScale(quantity: string, points: Point[]) {
  const isRate = points[0]?.isRate ?? false;
  return {
    label: isRate ? `${words(quantity)} (%)` : words(quantity),
    ...CENTRED,
    grid: true,
    nice: true,
    ticks: 5,
    ...(isRate && { zero: true, tickFormat: (value: number) => rounded(100 * value) }),
  };
}
