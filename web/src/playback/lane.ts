// The timeline's two drawings: the axis, and a session's lane of phases and events.

import { type Surface, write } from "../canvas/canvas";
import type { Point } from "../canvas/geometry";
import { roundStep } from "../canvas/geometry";
import { type Colour, translucent } from "../canvas/palette";
import { circles, polyline } from "../canvas/pen";
import { count } from "../ui/format";
import { CHANGES, type Playback } from "./playback";
import type { Moment } from "./rows";
import { phasesAhead, type Ruler } from "./ruler";

export interface MarkStyle {
  shape: "dot" | "triangle" | "cross" | "bar" | "diamond";
  colour: Colour;
}

const OTHER_MARK: MarkStyle = { shape: "bar", colour: "muted" };

const CHANGE_MARK: MarkStyle = { shape: "bar", colour: "vermilion" };

export function markStyle({ world }: Playback, event: string): MarkStyle {
  return CHANGES.includes(event) ? CHANGE_MARK : (world.marks[event] ?? OTHER_MARK);
}

export function drawMark(
  { context, colours }: Surface,
  { shape, colour }: MarkStyle,
  [x, y]: Point,
): void {
  const through = (...offsets: number[]) =>
    polyline(
      offsets.flatMap((dx, at) => (at % 2 ? [] : [[x + dx, y + (offsets[at + 1] ?? 0)] as const])),
    );
  const path = {
    dot: () => circles([[x, y]], 3),
    triangle: () => through(0, -3.5, 3.5, 3, -3.5, 3, 0, -3.5),
    diamond: () => through(0, -4, 4, 0, 0, 4, -4, 0, 0, -4),
    cross: () => through(-3.5, -3.5, 3.5, 3.5, 0, 0, 3.5, -3.5, -3.5, 3.5),
    bar: () => through(0, -5, 0, 5),
  }[shape]();
  context.strokeStyle = colours.surface;
  context.lineWidth = 4;
  context.stroke(path);
  context.strokeStyle = context.fillStyle = colours[colour];
  context.lineWidth = shape === "cross" || shape === "bar" ? 2 : 1;
  context.stroke(path);
  if (shape !== "cross") context.fill(path);
}

export function drawAxis(surface: Surface, ruler: Ruler): void {
  const { context, colours, width, height } = surface;
  const { from, to } = ruler.span.value;
  const step = Math.max(1, roundStep(((to - from) * (40 + 7 * count(to).length)) / width));
  const minor = Math.max(1, step / 5);
  for (let tick = Math.ceil(from / minor) * minor; tick <= to; tick += minor) {
    const x = Math.min(Math.round(ruler.share(tick) * width), width - 1);
    const major = tick % step === 0;
    context.fillStyle = major ? colours.faint : colours.line;
    context.fillRect(x, major ? 4 : height - 4, 1, height);
    if (major && x < width - 7 * count(tick).length)
      write(surface, count(tick), [x + 5, 10], colours.muted, "left");
  }
}

export function drawLane(
  surface: Surface,
  ruler: Ruler,
  playback: Playback,
  newest: Moment,
  scale: number,
): void {
  const { context, colours, width, height } = surface;
  const { band } = playback.world;
  const xOf = (tick: number) => ruler.share(tick / scale) * width;
  const bar = (from: number, to: number, colour: string) => {
    context.fillStyle = colour;
    context.fillRect(
      Math.round(xOf(from)),
      4,
      Math.round(xOf(to)) - Math.round(xOf(from)),
      height - 8,
    );
  };
  const present = newest.tick;
  const phases = playback.ended.value ? [] : phasesAhead(playback, newest);
  for (const { name, from, to } of phases) {
    bar(
      Math.max(from, present),
      Math.max(to, present),
      translucent(colours[band.values[name]?.colour ?? "faint"], 0.1),
    );
  }
  bar(playback.details.value.first_tick, present, colours.sunken);

  const { rows, marks, covered } = playback.traces;
  const end = covered.value?.to ?? 0;
  let start = rows[0];
  for (const row of [...rows, { tick: end, [band.field]: Symbol() }]) {
    if (!start || row[band.field] === start[band.field]) continue;
    const style = band.values[String(start[band.field])];
    if (style) bar(start.tick, row.tick, translucent(colours[style.colour], 0.42));
    start = row;
  }

  const lastDrawn = new Map<string, number>();
  for (const { tick, event } of marks) {
    const x = xOf(tick);
    if (event === "ended" || x < -1 || x > width + 1 || x - (lastDrawn.get(event) ?? -9) < 3)
      continue;
    lastDrawn.set(event, x);
    drawMark(surface, markStyle(playback, event), [Math.min(x, width - 5), height / 2]);
  }
}
