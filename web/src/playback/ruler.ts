import { computed, effect, signal } from "@preact/signals";
import { clamp, roundStep } from "../canvas/geometry";
import type { Clock } from "./clock";
import { onChange } from "./pacing";
import type { Playback } from "./playback";

export interface Span {
  from: number;
  to: number;
}

const TRACE_ROWS = 1024;
const NARROWEST = 20;
/** Traces reach this many trail points either way, which bounds what the daemon must replay. */
const REACH = 50_000;

/** The ticks that the timeline spans. */
export class Ruler {
  readonly zoomed = signal<Span | null>(null);

  /** It grows in large steps, so that the playhead moves and the marks stay still. */
  private readonly end = computed(() => {
    const { clock } = this;
    const planned = Math.max(
      ...clock.playbacks.map((each) => (phasesAhead(each).at(-1)?.to ?? 0) / clock.scale(each)),
    );
    const [first, last] = [clock.first.value, clock.last.value];
    if (clock.playbacks.every((each) => each.ended.value)) return Math.max(last, first + NARROWEST);
    if (planned > 0 && planned >= last && planned - last < REACH * clock.lead.ticksPerPoint)
      return planned;
    const length = Math.max(last - first, 200 * clock.lead.ticksPerPoint);
    const leap = roundStep(length / 2);
    return first + leap * Math.ceil((length + 1) / leap);
  });

  readonly span = computed<Span>(
    () => this.zoomed.value ?? { from: this.clock.first.value, to: this.end.value },
  );

  constructor(private readonly clock: Clock) {}

  /** From 0 at the left edge to 1 at the right. */
  share(tick: number): number {
    const { from, to } = this.span.value;
    return (tick - from) / (to - from);
  }

  tickAt(share: number): number {
    const { from, to } = this.span.value;
    return from + share * (to - from);
  }

  /** Keeps `anchor`, a tick, where it is. */
  zoom(factor: number, anchor = this.clock.tick.value): void {
    const { from, to } = this.span.value;
    const length = Math.max((to - from) / factor, NARROWEST);
    this.show(anchor - clamp(this.share(anchor), 0, 1) * length, length);
  }

  slide(share: number): void {
    const { from, to } = this.span.value;
    this.show(this.tickAt(share), to - from);
  }

  /** Keeps the playhead in view and the traces filled, until the returned function is called. */
  follow(): () => void {
    const stops = [
      ...this.clock.playbacks.map((each) => effect(() => this.coverTraces(each))),
      onChange(this.clock.tick, (tick) => {
        const share = this.share(tick);
        if (this.zoomed.value && (share < 0 || share > 1)) this.slide(share - 0.1);
      }),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  }

  private show(from: number, length: number): void {
    const [first, end] = [this.clock.first.value, this.end.value];
    const start = Math.round(clamp(from, first, end - length));
    this.zoomed.value =
      length >= end - first ? null : { from: start, to: start + Math.round(length) };
  }

  private coverTraces(playback: Playback): void {
    const [span, scale, present] = [
      this.span.value,
      this.clock.scale(playback),
      playback.present.value,
    ];
    const reach = REACH * playback.ticksPerPoint;
    const near =
      Math.round((clamp(this.clock.tick.value, span.from, span.to) * scale) / reach) * reach;
    const from = Math.floor(
      Math.max(span.from * scale, near - 2 * reach, playback.details.value.first_tick),
    );
    const to = Math.ceil(Math.min(span.to * scale, near + reach));
    const every = 2 ** Math.max(0, Math.floor(Math.log2((to - from) / TRACE_ROWS)));
    const last = Math.min(to, present.tick);
    for (const history of [playback.traces, playback.pins.history.value]) {
      if (from <= last) history?.cover({ from, to: last, every }, present);
    }
  }
}

/** The phases of the present episode, by the session's ticks. */
export function phasesAhead(
  { world, setting, present }: Playback,
  { tick, episode_tick = 0 } = present.value,
): (Span & { name: string })[] {
  let from = tick - episode_tick;
  return world.phases(setting.value).map(({ name, ticks }) => {
    from += ticks;
    return { name, from: from - ticks, to: from };
  });
}
