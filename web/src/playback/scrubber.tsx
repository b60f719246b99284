// The part of the timeline that takes the pointer and keys, with the playhead on it.
import { type ReadonlySignal, useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { onFrames } from "../canvas/canvas";
import { clamp } from "../canvas/geometry";
import { wheelZoom } from "../canvas/viewport";
import { count, words } from "../ui/format";
import { attempt } from "../ui/notices";
import { useSize } from "../ui/use-size";
import type { Clock } from "./clock";
import { useThrottled } from "./pacing";
import { between } from "./rows";
import type { Ruler } from "./ruler";

/** A click this near an event goes to the event. */
const SNAP_PIXELS = 5;

type Hovered = { tick: number; event?: string } | null;

interface ScrubberProps {
  clock: Clock;
  ruler: Ruler;
  children: ComponentChildren;
}

export function Scrubber({ clock, ruler, children }: ScrubberProps) {
  const element = useRef<HTMLDivElement>(null);
  const playhead = useRef<HTMLDivElement>(null);
  const size = useSize(element);
  const hovered = useSignal<Hovered>(null);
  const now = useThrottled(clock.tick);
  const last = useThrottled(clock.last);

  useLayoutEffect(
    () =>
      onFrames(() => {
        const x = ruler.share(clock.tick.value) * size.value.width;
        playhead.current?.style.setProperty("transform", `translateX(${Math.round(x)}px)`);
        playhead.current?.toggleAttribute("hidden", x < 0 || x > size.value.width);
      }),
    [clock, ruler],
  );

  const under = ({ clientX }: MouseEvent, snap: boolean) => {
    const { left, width } = (element.current as Element).getBoundingClientRect();
    const at = (offset: number) => ruler.tickAt(clamp((clientX + offset - left) / width, 0, 1));
    const near = snap ? between(clock.lead.traces.marks, at(-SNAP_PIXELS), at(SNAP_PIXELS)) : [];
    return near[0] ?? { tick: Math.round(at(0)) };
  };
  const onPointer = (event: PointerEvent) => {
    const down = event.type === "pointerdown";
    if (down) element.current?.setPointerCapture(event.pointerId);
    const dragging = element.current?.hasPointerCapture(event.pointerId);
    const place = under(event, down || !dragging);
    hovered.value = place;
    if (dragging) void attempt(() => clock.jump(place.tick));
  };
  const onWheel = (event: WheelEvent) => {
    event.preventDefault();
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
      ruler.slide(event.deltaX / size.value.width);
    else ruler.zoom(wheelZoom(event), under(event, false).tick);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const share = { ArrowLeft: -0.005, ArrowRight: 0.005, PageUp: 0.1, PageDown: -0.1 }[event.key];
    if (!share) return;
    event.preventDefault();
    const ticks = ruler.tickAt(share) - ruler.tickAt(0);
    void attempt(() =>
      clock.jump(clock.tick.value + Math.sign(ticks) * Math.ceil(Math.abs(ticks))),
    );
  };

  return (
    <div
      ref={element}
      class="scrubber"
      role="slider"
      tabIndex={0}
      aria-label="Time"
      aria-valuemin={clock.first}
      aria-valuemax={last}
      aria-valuenow={now}
      onPointerDown={onPointer}
      onPointerMove={onPointer}
      onPointerLeave={() => {
        hovered.value = null;
      }}
      onWheel={onWheel}
      onKeyDown={onKeyDown}
    >
      {children}
      <div ref={playhead} class="playhead" />
      <Hairline ruler={ruler} at={hovered} />
    </div>
  );
}

function Hairline({ ruler, at }: { ruler: Ruler; at: ReadonlySignal<Hovered> }) {
  if (!at.value) return null;
  const { tick, event } = at.value;
  const share = ruler.share(tick);
  return (
    <div class={share > 0.85 ? "hairline flipped" : "hairline"} style={{ left: `${100 * share}%` }}>
      <span>
        {event && `${words(event)} · `}
        {count(tick)}
      </span>
    </div>
  );
}
