import { effect, type Signal, signal } from "@preact/signals";

/** A signal that outlives a reload. Daemons behind one proxy are told apart by their paths. */
export function remembered<T>(
  name: string,
  fallback: T,
  storage: "localStorage" | "sessionStorage" = "localStorage",
): Signal<T> {
  const key = `hebbd:${location.pathname}:${name}`;
  const value = signal(fallback);
  try {
    value.value = JSON.parse(window[storage].getItem(key) ?? "null") ?? fallback;
    effect(() => window[storage].setItem(key, JSON.stringify(value.value)));
  } catch {
    // A frame on another site may be refused storage, and then forgets.
  }
  return value;
}
