import { effect } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { palette, SERIES, translucent } from "../canvas/palette";
import { useSize } from "../ui/use-size";
import type { Trace } from "../worlds/world";
import type { Clock } from "./clock";
import type { History } from "./history";
import { coalesced } from "./pacing";
import { CHANGES, type Playback } from "./playback";
import type { Moment } from "./rows";
import type { Ruler } from "./ruler";

const REDRAW_MS = 200;

interface TracePlotProps {
  clock: Clock;
  ruler: Ruler;
  trace: Trace;
}

/** One quantity over the timeline's span, with a line for each session. */
export function TracePlot({ clock, ruler, trace }: TracePlotProps) {
  const element = useRef<HTMLDivElement>(null);
  const size = useSize(element);
  const colours = palette.value;
  useLayoutEffect(() => {
    const alone = clock.playbacks.length === 1;
    const negative = alone ? trace.negative : undefined;
    const names = clock.playbacks.map((_, index) => (alone ? trace.colour : SERIES[index]));
    if (negative) names.push(negative.colour);
    const series = names.map((name): uPlot.Series => {
      const stroke = colours[name ?? "ink"];
      const fill = alone ? translucent(stroke, negative ? 0.3 : 0.12) : undefined;
      return { stroke, fill, width: 1, spanGaps: !negative, points: { show: false } };
    });
    const plot = new uPlot(
      {
        width: 1,
        height: 1,
        padding: [4, 0, 4, 0],
        axes: [{ show: false }, { show: false }],
        cursor: { show: false },
        legend: { show: false },
        scales: {
          x: { time: false, range: () => [ruler.span.peek().from, ruler.span.peek().to] },
          y: {
            range: (_, low, high) => trace.range ?? rangeOf(negative ? 0 : low, high),
          },
        },
        series: [{}, ...series],
        hooks: { draw: [(drawn) => markChanges(drawn, clock, colours.vermilion)] },
      },
      undefined,
      element.current as HTMLElement,
    );
    let open = true;
    const redraw = coalesced(async () => {
      if (!open) return;
      const tables = clock.playbacks.map((each) =>
        columns(historyOf(each, trace)?.rows ?? [], clock.scale(each), trace),
      );
      const [ticks, ...lines] = uPlot.join(tables);
      const drawn = negative ? sizesBySign(Array.from(lines[0] ?? [])) : lines;
      plot.setData([ticks, ...drawn] as uPlot.AlignedData);
    }, REDRAW_MS);
    const stops = [
      size.subscribe((value) => value.width > 0 && plot.setSize(value)),
      ruler.span.subscribe(({ from, to }) => plot.setScale("x", { min: from, max: to })),
      effect(() => {
        for (const each of clock.playbacks) void historyOf(each, trace)?.covered.value;
        void redraw();
      }),
    ];
    return () => {
      open = false;
      for (const stop of stops) stop();
      plot.destroy();
    };
  }, [clock, ruler, trace, colours, size]);
  return <div ref={element} class="trace-plot" />;
}

/** The sizes of the values that are not below zero, and of those that are, each with gaps. */
function sizesBySign(values: (number | null | undefined)[]): (number | null)[][] {
  const sizes = (belowZero: boolean) =>
    values.map((value) =>
      typeof value === "number" && value < 0 === belowZero ? Math.abs(value) : null,
    );
  return [sizes(false), sizes(true)];
}

function rangeOf(low: number, high: number): [number, number] {
  if (low < high) return [low, high];
  return high < 0 ? [2 * high, 0] : [0, 2 * high || 1];
}

export function traceValue({ field, part }: Trace, row: Record<string, unknown>): number | null {
  const value = part ? (row[field] as Record<string, unknown> | undefined)?.[part] : row[field];
  return typeof value === "number" ? value : null;
}

export const historyOf = ({ world, traces, pins }: Playback, trace: Trace): History | null =>
  world.traces.includes(trace) ? traces : pins.history.value;

/** The value that is drawn for each row. */
export function plotted(rows: Moment[], trace: Trace): (number | null)[] {
  const values = rows.map((row) => traceValue(trace, row));
  const { smoothing } = trace;
  if (!smoothing) return values;
  return values.map((_, index) => {
    const recent = values.slice(Math.max(0, index + 1 - smoothing), index + 1);
    const known = recent.filter((value) => value !== null).sort((a, b) => a - b);
    // Extremes are left out: a robot that cuts a corner gets a very large reward in one tick.
    const outliers = Math.floor(known.length / 5);
    const middle = known.slice(outliers, known.length - outliers);
    return middle.length > 0 ? middle.reduce((a, b) => a + b) / middle.length : null;
  });
}

function columns(rows: Moment[], scale: number, trace: Trace): uPlot.AlignedData {
  return [rows.map(({ tick }) => tick / scale), plotted(rows, trace)];
}

/** A line through the plot wherever the session was changed, as by damage. */
function markChanges(plot: uPlot, clock: Clock, colour: string): void {
  plot.ctx.save(); // uPlot remembers which style it last set
  plot.ctx.fillStyle = translucent(colour, 0.6);
  for (const playback of clock.playbacks) {
    for (const { tick, event } of playback.traces.marks) {
      if (!CHANGES.includes(event)) continue;
      const x = Math.round(plot.valToPos(tick / clock.scale(playback), "x", true));
      plot.ctx.fillRect(x, 0, devicePixelRatio, plot.ctx.canvas.height);
    }
  }
  plot.ctx.restore();
}
