import { useEffect, useRef } from "preact/hooks";

/** Listens to an event of the window, for as long as the component is mounted. */
export function useListener<Type extends keyof WindowEventMap>(
  type: Type,
  listener: (event: WindowEventMap[Type]) => unknown,
): void {
  const latest = useRef(listener);
  latest.current = listener;
  useEffect(() => {
    const listening = new AbortController();
    addEventListener(type, (event) => latest.current(event), listening);
    return () => listening.abort();
  }, [type]);
}
