import { isError } from "hebbd";
import { useEffect, useState } from "preact/hooks";

const RETRY_MS = 1000;

export interface Async<T> {
  value?: T;
  error?: unknown;
  reload(): void;
}

/**
 * Loads whenever `inputs` change, and keeps the last value meanwhile. `again` says how many
 * milliseconds to wait before loading once more, if at all. A load that has it is also tried again
 * after a lost connection.
 */
export function useAsync<T>(
  load: (unwanted: AbortSignal) => Promise<T>,
  inputs: unknown[],
  again?: (value: T) => number | undefined,
): Async<T> {
  const [state, setState] = useState<{ value?: T; error?: unknown }>({});
  const [round, setRound] = useState(0);
  const reload = () => setRound((count) => count + 1);
  useEffect(() => {
    const loading = new AbortController();
    let timer: number | undefined;
    load(loading.signal).then(
      (value) => {
        if (loading.signal.aborted) return;
        setState({ value });
        const wait = again?.(value);
        // Waiting for an animation frame too keeps a hidden tab from polling.
        if (wait !== undefined)
          timer = window.setTimeout(() => requestAnimationFrame(reload), wait);
      },
      (error) => {
        if (loading.signal.aborted) return;
        setState(({ value }) => ({ value, error }));
        if (again && isError(error, "disconnected")) timer = window.setTimeout(reload, RETRY_MS);
      },
    );
    return () => {
      loading.abort();
      clearTimeout(timer);
    };
  }, [...inputs, round]);
  return { ...state, reload };
}
