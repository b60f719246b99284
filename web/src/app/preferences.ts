import { effect, type Signal, signal } from "@preact/signals";

/** Daemons behind one proxy are told apart by their paths. */
export const STORAGE_PREFIX = `hebbd:${location.pathname}:`;

/** A signal that outlives a reload. In `localStorage`, all of the browser's tabs share it. */
export function remembered<T>(
  name: string,
  fallback: T,
  storage: "localStorage" | "sessionStorage" = "localStorage",
): Signal<T> {
  const key = STORAGE_PREFIX + name;
  const value = signal(fallback);
  const read = () => {
    value.value = JSON.parse(window[storage].getItem(key) ?? "null") ?? fallback;
  };
  try {
    read();
    effect(() => window[storage].setItem(key, JSON.stringify(value.value)));
  } catch {
    return value; // a frame on another site may be refused storage, and then remembers nothing
  }
  // The key is null when the whole storage was cleared.
  addEventListener("storage", (event) => (event.key ?? key) === key && read());
  // A page that Back has brought out of the browser's cache heard no events while it was there.
  addEventListener("pageshow", (event) => event.persisted && read());
  return value;
}
