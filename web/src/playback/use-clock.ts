import { useLayoutEffect } from "preact/hooks";
import { originOf } from "../session/fork";
import { type Async, useAsync } from "../ui/use-async";
import { Clock } from "./clock";
import { Playback } from "./playback";

/** The last tick at which one of these sessions was forked from another of them, or else 0. */
function lastFork(clock: Clock): number {
  const ids = clock.playbacks.map(({ session }) => session.id);
  const ticks = clock.playbacks.map((each) => {
    const origin = originOf(each.details.peek());
    return origin && ids.includes(origin.session) ? origin.tick / clock.scale(each) : 0;
  });
  return Math.max(...ticks);
}

/** Opens sessions under one clock, at `tick` if it is given, and follows them while mounted. */
export function useClock(ids: string[], tick: number | undefined, inStep = false): Async<Clock> {
  const loaded = useAsync(async () => {
    const clock = new Clock(await Promise.all(ids.map(Playback.load)), inStep);
    await clock.seek(tick ?? (inStep ? lastFork(clock) : Infinity));
    return clock;
  }, []);
  const clock = loaded.value;
  useLayoutEffect(() => clock?.follow(), [clock]);
  const failure = clock?.playbacks.map((playback) => playback.failure.value).find(Boolean);
  return failure ? { error: failure, reload: loaded.reload } : loaded;
}
