import { useComputed } from "@preact/signals";
import { X, ZoomIn, ZoomOut } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { Canvas, type Surface } from "../canvas/canvas";
import { SERIES } from "../canvas/palette";
import { titleOf } from "../session/names";
import { Button } from "../ui/button";
import { figure, words } from "../ui/format";
import { useShortcuts } from "../ui/shortcuts";
import type { Trace } from "../worlds/world";
import type { Clock } from "./clock";
import { drawAxis, drawLane, drawMark, markStyle } from "./lane";
import { useThrottled } from "./pacing";
import { CHANGES, type Playback } from "./playback";
import { between } from "./rows";
import { Ruler } from "./ruler";
import { Scrubber } from "./scrubber";
import { historyOf, plotted, TracePlot, traceValue } from "./trace-plot";
import { Transport } from "./transport";

const LANE_MS = 200;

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
  const pinned = pinnedIn(playbacks);
  const traces = [
    ...lead.world.traces.filter(({ field }) => playbacks.some((each) => each.has(field))),
    ...pinned,
  ];
  const unpin = ({ field, label }: Trace) => {
    for (const { pins } of playbacks) if (pins.has(field)) pins.toggle(field, label);
  };
  // In a comparison, each session shows the reward if one does.
  const showsReward = pinned.some(({ field }) => field === "reward");
  useLayoutEffect(() => {
    if (showsReward) for (const { pins } of playbacks) pins.offerReward();
  }, [showsReward, playbacks]);
  return (
    <section class="timeline" aria-label="Timeline">
      <Transport clock={clock}>
        <Legend playback={lead} traces={clock.inStep ? [] : pinned} />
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
              <span title={trace.label}>{trace.label}</span>
              {!clock.inStep && <TraceReading playback={lead} trace={trace} />}
              {pinned.includes(trace) && (
                <Button
                  quiet
                  icon={X}
                  label={`Take ${trace.label} off the timeline`}
                  onClick={() => unpin(trace)}
                />
              )}
            </div>
          ))}
        </div>
        <Scrubber clock={clock} ruler={ruler}>
          <Canvas class="axis" paint={(surface) => drawAxis(surface, ruler)} />
          {playbacks.map((each) => (
            <Lane key={each} playback={each} ruler={ruler} scale={clock.scale(each)} />
          ))}
          {traces.map((trace) => (
            <TracePlot key={trace} clock={clock} ruler={ruler} trace={trace} />
          ))}
        </Scrubber>
      </div>
    </section>
  );
}

function pinnedIn(playbacks: Playback[]): Trace[] {
  const all = playbacks.flatMap(({ pins }) => pins.traces.value);
  return [...new Map(all.map((trace) => [trace.field, trace])).values()];
}

/** No frame has a pinned field, so its value is that of the last sample. */
function valueOnShow(playback: Playback, trace: Trace): number | null {
  const [history, moment] = [historyOf(playback, trace), playback.reading.value];
  if (history === playback.traces) return traceValue(trace, moment);
  void history?.covered.value;
  const rows = between(history?.rows ?? [], 0, moment.tick).slice(-(trace.smoothing ?? 1));
  return plotted(rows, trace).at(-1) ?? null;
}

function Lane({ playback, ruler, scale }: { playback: Playback; ruler: Ruler; scale: number }) {
  const newest = useThrottled(playback.present, LANE_MS);
  const paint = (surface: Surface) => drawLane(surface, ruler, playback, newest.value, scale);
  return <Canvas class="lane" paint={paint} />;
}

function TraceReading({ playback, trace }: { playback: Playback; trace: Trace }) {
  const text = useComputed(() => {
    const value = valueOnShow(playback, trace);
    return value === null ? "" : figure(value);
  });
  return <span class="reading">{text}</span>;
}

function Legend({ playback, traces }: { playback: Playback; traces: Trace[] }) {
  const { band, marks } = playback.world;
  // There is no room for the key to every kind of event.
  const seen = useComputed(() => {
    void playback.traces.covered.value;
    const happened = new Set(playback.traces.marks.map(({ event }) => event));
    return [...Object.keys(marks), ...CHANGES].filter((event) => happened.has(event)).join();
  }).value;
  const negative = traces.find((trace) => trace.negative)?.negative;
  return (
    <ul class="legend wide-only" aria-label="Key to the timeline">
      {playback.has(band.field) &&
        Object.values(band.values).map(({ label, colour }) => (
          <li key={label}>
            <i class={`swatch band ${colour}`} /> {label}
          </li>
        ))}
      {negative && (
        <li>
          <i class={`swatch band ${negative.colour}`} /> {negative.label}
        </li>
      )}
      {seen
        .split(",")
        .filter(Boolean)
        .map((event) => (
          <li key={event}>
            <Canvas paint={(surface) => drawMark(surface, markStyle(playback, event), [6, 6])} />
            {words(event)}
          </li>
        ))}
    </ul>
  );
}
