// A maze as the protocol gives it, and its drawing, which the editor shares.

import type { Params, Pose } from "hebbd";
import { type Bounds, boundsOf, clamp, type Point } from "../../canvas/geometry";
import { type Colour, translucent } from "../../canvas/palette";
import { ahead, circles, MANY, type Pen, polyline, segments } from "../../canvas/pen";
import { words } from "../../ui/format";
import { lastMemoised, memoised } from "../memoised";
import { pointOf } from "../trail";
import type { Layers } from "../world";

/** A smaller picture has no room for names. */
const LABELLED_PIXELS = 420;

export type Segment = readonly [x1: number, y1: number, x2: number, y2: number];

export const GATE_COLOURS = { lap: "green", optimal: "faint", detour: "purple" } satisfies Record<
  string,
  Colour
>;

export interface Gate {
  name: string;
  kind: keyof typeof GATE_COLOURS;
  line: Segment;
}

export interface MazeMap {
  walls: Segment[];
  start: Pose;
  crumbs?: Point[];
  autopilot?: Point[];
  gates?: Gate[];
  goal?: { x: number; y: number; radius: number };
  params?: Params;
}

export const endsOf = ([x1, y1, x2, y2]: Segment): [Point, Point] => [
  [x1, y1],
  [x2, y2],
];

export const mapBounds = memoised(({ walls, start, goal, crumbs = [] }: MazeMap): Bounds => {
  const margin = walls.length === 0 ? 500 : 0;
  const around: Point[] = [-margin, margin].map((by) => [start.x + by, start.y + by]);
  return boundsOf([...walls, ...crumbs, ...around, ...(goal ? [pointOf(goal)] : [])]);
});

/** Walls that meet end to end and close into loops, which bound the floor. */
const loopsOf = lastMemoised((walls: Segment[]) => {
  // Wall w has the ends 2w and 2w + 1, and a corner is the list of the ends that lie at it.
  const corners = new Map<number, Map<number, number[]>>();
  const cornerOf: number[][] = [];
  const meet = (x: number, y: number) => {
    const column = corners.get(x) ?? new Map<number, number[]>();
    const ends = column.get(y) ?? [];
    corners.set(x, column.set(y, ends));
    ends.push(cornerOf.length);
    cornerOf.push(ends);
  };
  for (const [x1, y1, x2, y2] of walls) {
    meet(x1, y1);
    meet(x2, y2);
  }
  const used = new Uint8Array(walls.length);
  const loops = new Path2D();
  for (let first = 0; first < 2 * walls.length; first += 2) {
    if (used[first >> 1]) continue;
    const chain: Point[] = [];
    let corner = cornerOf[first];
    for (let end: number | undefined = first; end !== undefined; end = corner?.pop()) {
      if (used[end >> 1]) continue;
      used[end >> 1] = 1;
      chain.push(endsOf(walls[end >> 1] as Segment)[end & 1] as Point);
      corner = cornerOf[end ^ 1];
    }
    if (chain.length > 2 && corner === cornerOf[first]) polyline(chain, loops);
  }
  return loops;
});

const linesOf = lastMemoised(segments);

/** Lines no wider than a pixel of the screen cost a twentieth as much. */
export function drawWalls(pen: Pen, walls: Segment[], colour: string, width: number): void {
  pen.stroke(linesOf(walls), colour, walls.length < MANY ? width : 0.95 / devicePixelRatio);
}

export function drawMap(pen: Pen, map: MazeMap, layers: Layers): void {
  const { colours, small } = pen;
  if (!small || map.walls.length < MANY) pen.fill(loopsOf(map.walls), colours.floor, "evenodd");
  if (layers.has("autopilot") && map.autopilot) drawRoute(pen, map.autopilot);
  if (layers.has("gates") && !small) for (const gate of map.gates ?? []) drawGate(pen, gate);
  if (layers.has("crumbs") && map.crumbs)
    pen.dots(map.crumbs, clamp(pen.room / 290, 0.6, 2), colours.orange);
  if (map.goal) drawGoal(pen, pointOf(map.goal), map.goal.radius);
  drawWalls(pen, map.walls, colours.wall, small ? 1 : 1.75);
}

function drawRoute(pen: Pen, waypoints: Point[]): void {
  pen.stroke(polyline([...waypoints, ...waypoints.slice(0, 1)]), pen.colours.muted, 1, [1, 4]);
  pen.stroke(circles(waypoints, 2.5 * pen.pixel), pen.colours.muted);
}

function drawGoal(pen: Pen, centre: Point, radius: number): void {
  const disc = circles([centre], Math.max(radius, 4 * pen.pixel));
  pen.fill(disc, translucent(pen.colours.green, 0.25));
  pen.stroke(disc, pen.colours.green, 1.5);
}

/** The middle of a gate, facing the way that it is crossed forwards. */
function gatePose([x1, y1, x2, y2]: Segment): Pose {
  return { x: (x1 + x2) / 2, y: (y1 + y2) / 2, heading: Math.atan2(x1 - x2, y2 - y1) };
}

function drawGate(pen: Pen, { name, kind, line }: Gate): void {
  const colour = pen.colours[GATE_COLOURS[kind]];
  const [pose, size] = [gatePose(line), 5 * pen.pixel];
  pen.stroke(polyline(endsOf(line)), colour, 1.25, kind === "lap" ? [] : [3, 4]);
  pen.fill(
    polyline([ahead(pose, size, 1.57), ahead(pose, 1.2 * size), ahead(pose, size, -1.57)]),
    colour,
  );
  if (kind === "optimal" || pen.room < LABELLED_PIXELS) return;
  const [a, b] = endsOf(line);
  const level = Math.abs(a[0] - b[0]) > Math.abs(a[1] - b[1]);
  const [x, y] = (level ? a[0] > b[0] : a[1] > b[1]) ? a : b;
  if (level) pen.label(words(name), [x + size, y], pen.colours.muted, "left");
  else pen.label(words(name), [x, y + 2 * size], pen.colours.muted);
}
