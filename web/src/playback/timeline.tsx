import { useComputed, useSignal } from "@preact/signals";
import { ZoomIn, ZoomOut } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Canvas, onFrames } from "../canvas/canvas";
import { clamp } from "../canvas/geometry";
import { SERIES } from "../canvas/palette";
import { wheelZoom } from "../canvas/viewport";
import { titleOf } from "../session/names";
import { Button } from "../ui/button";
import { count, figure, words } from "../ui/format";
import { attempt } from "../ui/notices";
import { useShortcuts } from "../ui/shortcuts";
import { useSize } from "../ui/use-size";
import type { Trace } from "../worlds/world";
import type { Clock } from "./clock";
import { drawAxis, drawLane, drawMark, markStyle } from "./lane";
import { useThrottled } from "./pacing";
import type { Playback } from "./playback";
import { between } from "./rows";
import { Ruler } from "./ruler";
import { TracePlot, traceValue } from "./trace-plot";
import { Transport } from "./transport";

/** A click this near an event goes to the event. */
const SNAP_PIXELS = 5;

export function Timeline({ clock, children }: { clock: Clock; children?: ComponentChildren }) {
  const ruler = useMemo(() => new Ruler(clock), [clock]);
  useLayoutEffect(() => ruler.follow(), [ruler]);
  const { playbacks, lead } = clock;
  const jumpToEvent = (key: string) => {
    const [marks, tick] = [lead.traces.marks, clock.tick.value];
    const mark =
      key === "n" ? between(marks, tick + 1, Infinity)[0] : between(marks, 0, tick - 1).at(-1);
    return mark && clock.jump(mark.tick);
  };
  useShortcuts([{ keys: ["p", "n"], does: "Go to the previous or next event", run: jumpToEvent }]);
  const traces = lead.world.traces.filter(({ field }) => playbacks.some((each) => each.has(field)));
  return (
    <section class="timeline" aria-label="Timeline">
      <Transport clock={clock}>
        <Legend playback={lead} />
        {children}
      </Transport>
      <div class="tracks">
        <div class="track-names">
          <div class="axis row tight">
            <Button
              quiet
              icon={ZoomIn}
              label="Zoom the timeline in"
              onClick={() => ruler.zoom(3)}
            />
            <Button
              quiet
              icon={ZoomOut}
              label="Zoom the timeline out"
              onClick={() => ruler.zoom(1 / 3)}
            />
          </div>
          {playbacks.map((each, index) => (
            <div key={each} class="lane">
              {clock.inStep && <i class={`swatch ${SERIES[index]}`} />}
              <span>{clock.inStep ? titleOf(each.details.value) : lead.world.band.label}</span>
            </div>
          ))}
          {traces.map((trace) => (
            <div key={trace} class="trace">
              <span>{trace.label}</span>
              {!clock.inStep && <TraceReading playback={lead} trace={trace} />}
            </div>
          ))}
        </div>
        <Scrubber clock={clock} ruler={ruler}>
          <Canvas class="axis" paint={(surface) => drawAxis(surface, ruler)} />
          {playbacks.map((each) => (
            <Canvas
              key={each}
              class="lane"
              paint={(surface) => drawLane(surface, ruler, each, clock.scale(each))}
            />
          ))}
          {traces.map((trace) => (
            <TracePlot key={trace} clock={clock} ruler={ruler} trace={trace} />
          ))}
        </Scrubber>
      </div>
    </section>
  );
}

function TraceReading({ playback, trace }: { playback: Playback; trace: Trace }) {
  const text = useComputed(() => {
    const value = traceValue(trace, playback.reading.value);
    return value === null ? "" : figure(Number(value.toFixed(3)));
  });
  return <span class="reading">{text}</span>;
}

function Legend({ playback }: { playback: Playback }) {
  const { band, marks } = playback.world;
  return (
    <ul class="legend wide-only" aria-label="Key to the timeline">
      {playback.has(band.field) &&
        Object.values(band.values).map(({ label, colour }) => (
          <li key={label}>
            <i class={`swatch band ${colour}`} /> {label}
          </li>
        ))}
      {Object.keys(marks).map((event) => (
        <li key={event}>
          <Canvas paint={(surface) => drawMark(surface, markStyle(playback, event), [6, 6])} />
          {words(event)}
        </li>
      ))}
    </ul>
  );
}

interface ScrubberProps {
  clock: Clock;
  ruler: Ruler;
  children: ComponentChildren;
}

function Scrubber({ clock, ruler, children }: ScrubberProps) {
  const element = useRef<HTMLDivElement>(null);
  const playhead = useRef<HTMLDivElement>(null);
  const size = useSize(element);
  const hovered = useSignal<{ tick: number; event?: string } | null>(null);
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

function Hairline({
  ruler,
  at,
}: {
  ruler: Ruler;
  at: { value: { tick: number; event?: string } | null };
}) {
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
