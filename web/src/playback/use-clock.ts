import { useLayoutEffect } from "preact/hooks";
import { type Async, useAsync } from "../ui/use-async";
import { Clock } from "./clock";
import { Playback } from "./playback";

/** Opens sessions under one clock, at `tick` if it is given, and follows them while mounted. */
export function useClock(ids: string[], tick: number | undefined, inStep = false): Async<Clock> {
  const loaded = useAsync(async () => {
    const clock = new Clock(await Promise.all(ids.map(Playback.load)), inStep);
    await clock.seek(tick ?? (inStep ? 0 : Infinity));
    return clock;
  }, []);
  const clock = loaded.value;
  useLayoutEffect(() => clock?.follow(), [clock]);
  const failure = clock?.playbacks.map((playback) => playback.failure.value).find(Boolean);
  return failure ? { error: failure, reload: loaded.reload } : loaded;
}
