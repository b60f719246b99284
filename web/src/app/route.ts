// The address is all in the fragment, as in #session=ID&tick=40, so the page works at any path.
import { signal } from "@preact/signals";
import { beginVisit } from "./visits";

export type Place = Record<string, string | number | undefined>;

const read = () => new URLSearchParams(location.hash.slice(1));

export const route = signal(read());
addEventListener("hashchange", () => {
  beginVisit();
  route.value = read();
});

export function href(place: Place): string {
  const parts = Object.entries(place)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => (value === "" ? key : `${key}=${encodeURIComponent(String(value))}`));
  return `#${parts.join("&").replaceAll("%2C", ",")}`;
}

export function go(place: Place): void {
  location.hash = href(place);
}

/** Goes there, leaving no entry in the browser's history. */
export function redirect(place: Place): void {
  history.replaceState(history.state, "", href(place));
  route.value = read();
}

/**
 * Changes part of the address, without loading the view again. Whenever the view does load again,
 * as after a reload or a sign-in, it finds the change.
 */
export function amend(changes: Place): void {
  const place = route.peek();
  if (String(place) !== String(read())) return; // the user has just left this view
  for (const [key, value] of Object.entries(changes)) {
    if (value === undefined) place.delete(key);
    else place.set(key, String(value));
  }
  history.replaceState(history.state, "", href(Object.fromEntries(place)));
}

export function tickIn(place: URLSearchParams): number | undefined {
  const tick = place.get("tick") ?? "";
  return /^\d{1,15}$/.test(tick) ? Number(tick) : undefined;
}
