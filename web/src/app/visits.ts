// The state that the browser's Back button restores. A visit is one entry of the browser's history,
// with what the user typed and chose there, and how far they scrolled.
import { type Signal, signal } from "@preact/signals";

interface Visit {
  scroll: number;
  values: Map<string, Signal<unknown>>;
}

const visits = new Map<number, Visit>();

function visitInHistory(): Visit {
  if (!history.state?.visit) history.replaceState({ visit: Math.random() }, "");
  const visit = visits.get(history.state.visit) ?? { scroll: 0, values: new Map() };
  visits.set(history.state.visit, visit);
  return visit;
}

history.scrollRestoration = "manual";
let current = visitInHistory();

/** Call it when the address has changed, and before the view does. */
export function beginVisit(): void {
  current.scroll = scrollY;
  current = visitInHistory();
}

export function forgetVisits(): void {
  visits.clear();
  current = visitInHistory();
}

function kept<T>(name: string, initial: T): Signal<T> {
  const value = current.values.get(name) ?? signal(initial);
  current.values.set(name, value);
  return value as Signal<T>;
}

/** As `useState`, but Back finds the value as it was left. */
export function useKept<T>(name: string, initial: T): [T, (value: T) => void] {
  const state = kept(name, initial);
  const set = (value: T) => {
    state.value = value;
  };
  return [state.value, set];
}

/** Scrolls to where the visit was left, as soon as enough of the view has loaded. */
export function restoreScroll(): () => void {
  const { scroll } = current;
  const listening = new AbortController();
  const observer = new ResizeObserver(() => {
    scrollTo(0, scroll);
    if (scrollY >= scroll - 1) listening.abort();
  });
  listening.signal.addEventListener("abort", () => observer.disconnect());
  for (const type of ["wheel", "pointerdown", "keydown"])
    addEventListener(type, () => listening.abort(), listening);
  observer.observe(document.body);
  return () => listening.abort();
}
