// The address is all in the fragment, as in #session=ID&tick=40, so the page works at any path.
import { signal } from "@preact/signals";

export type Place = Record<string, string | number | undefined>;

const read = () => new URLSearchParams(location.hash.slice(1));

export const route = signal(read());
addEventListener("hashchange", () => {
  route.value = read();
  scrollTo(0, 0);
});

export function href(place: Place): string {
  const parts = Object.entries(place)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => (value === "" ? key : `${key}=${encodeURIComponent(String(value))}`));
  return `#${parts.join("&").replaceAll("%2C", ",")}`;
}

export const absoluteHref = (place: Place) => new URL(href(place), location.href).href;

export function go(place: Place): void {
  location.hash = href(place);
}

/** Goes there, leaving no entry in the browser's history. */
export function redirect(place: Place): void {
  history.replaceState(null, "", href(place));
  route.value = read();
}

/** Changes part of the address, so that a reload comes back to the same view. */
export function amend(changes: Place): void {
  history.replaceState(null, "", href({ ...Object.fromEntries(read()), ...changes }));
}

export function tickIn(place: URLSearchParams): number | undefined {
  const tick = place.get("tick") ?? "";
  return /^\d{1,15}$/.test(tick) ? Number(tick) : undefined;
}
