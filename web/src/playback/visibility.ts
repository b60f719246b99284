import { signal } from "@preact/signals";

/** A hidden tab holds no subscription, so it costs nothing and returns to the present. */
export const visible = signal(!document.hidden);

document.addEventListener("visibilitychange", () => {
  visible.value = !document.hidden;
});
