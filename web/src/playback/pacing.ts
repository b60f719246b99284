// Ways to keep up with something fast without falling behind it.
import { effect, type ReadonlySignal, type Signal, useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";

/** Text and charts are read, not watched, so they change less often than the world. */
export const READING_MS = 100;

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Never resolves while the tab is hidden. */
export const nextFrame = () => new Promise<number>(requestAnimationFrame);

/**
 * Runs `work` one at a time, `restMs` apart. However many calls arrive during a run, one more run
 * follows, so `work` must read the newest state for itself.
 */
export function coalesced(work: () => Promise<void>, restMs = 0): () => Promise<void> {
  let running: Promise<void> | undefined;
  let wanted = false;
  const drain = async () => {
    try {
      await undefined; // so that a calling effect does not track what `work` reads
      while (wanted) {
        wanted = false;
        await work();
        if (restMs) await sleep(restMs);
      }
    } finally {
      running = undefined;
    }
  };
  return () => {
    wanted = true;
    running ??= drain();
    return running;
  };
}

/** Copies `source` to `copy` at most every `ms`, always ending on its last value. */
export function throttle<T>(source: ReadonlySignal<T>, copy: Signal<T>, ms: number): () => void {
  const update = coalesced(async () => {
    copy.value = source.peek();
  }, ms);
  return effect(() => {
    void source.value;
    void update();
  });
}

/** Like `subscribe`, but silent about the value that it has now. */
export function onChange<T>(source: ReadonlySignal<T>, react: (value: T) => unknown): () => void {
  let begun = false;
  return source.subscribe((value) => {
    if (begun) react(value);
    begun = true;
  });
}

export function useThrottled<T>(source: ReadonlySignal<T>, ms = READING_MS): ReadonlySignal<T> {
  const copy = useSignal(source.peek());
  useEffect(() => throttle(source, copy, ms), [source, copy, ms]);
  return copy;
}
