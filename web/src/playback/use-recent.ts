import { type ReadonlySignal, useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { coalesced } from "./pacing";
import type { Playback } from "./playback";
import { type Moment, readTrace } from "./rows";

interface Recent {
  fields: string[];
  rows: number;
  every: number;
  restMs: number;
}

/** The rows that lead up to the moment on show, within its episode. The last is that moment's. */
export function useRecent<Row>(
  playback: Playback,
  { fields, rows, every, restMs }: Recent,
): ReadonlySignal<(Row & Moment)[]> {
  const recent = useSignal<Moment[]>([]);
  useEffect(() => {
    const fetch = coalesced(async () => {
      const { tick: to, episode_tick = to } = playback.shown.peek();
      const reach = Math.min(episode_tick, to - playback.details.peek().first_tick);
      const from = to - every * Math.min(rows - 1, Math.floor(reach / every));
      recent.value = (await readTrace(playback.session, { fields, from, to, every })).rows;
    }, restMs);
    // Playback reports whatever made this fail.
    return playback.reading.subscribe(() => void fetch().catch(() => {}));
  }, [playback]);
  return recent as ReadonlySignal<(Row & Moment)[]>;
}
