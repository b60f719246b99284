// The things on a map that can be pointed at, and the edits that each allows. No map is mutated.
import { distance, nearestOn, type Point } from "../canvas/geometry";
import { capitalised } from "../ui/format";
import { endsOf, type MazeMap, type Segment } from "../worlds/maze/map";
import { pointOf } from "../worlds/trail";

export type Kind = "start" | "goal" | "waypoint" | "crumb" | "gate" | "wall";

export interface Part {
  kind: Kind;
  index: number;
  /** Which end of a wall or gate, if it was taken by one. */
  end?: number;
}

/** People count from 1. */
export const nameOf = ({ kind, index }: Part) =>
  kind === "start" || kind === "goal" ? capitalised(kind) : `${capitalised(kind)} ${index + 1}`;

/** In the order that they are picked, when several are in reach. */
export const KINDS: Kind[] = ["start", "waypoint", "crumb", "goal", "gate", "wall"];

/** Each of a kind, as its one point or its two ends. */
export function partsOf(map: MazeMap, kind: Kind): readonly (Point | Segment)[] {
  switch (kind) {
    case "start":
      return [pointOf(map.start)];
    case "goal":
      return map.goal ? [pointOf(map.goal)] : [];
    case "waypoint":
      return map.autopilot ?? [];
    case "crumb":
      return map.crumbs ?? [];
    case "gate":
      return (map.gates ?? []).map(({ line }) => line);
    case "wall":
      return map.walls;
  }
}

export function shapeOf(map: MazeMap, { kind, index }: Part): Point[] | undefined {
  const numbers = partsOf(map, kind)[index];
  return numbers && (numbers.length === 2 ? [numbers] : endsOf(numbers));
}

function distanceToLine(at: Point, [a, b]: Point[]): number {
  return a && b ? distance(at, nearestOn(a, b, at)) : Infinity;
}

/** Whether a part lies wholly to one side of `at`, and out of reach, along the x or the y axis. */
function isClear(numbers: readonly number[], axis: 0 | 1, at: Point, reach: number): boolean {
  const from = (numbers[axis] as number) - at[axis];
  const to = (numbers[numbers.length - 2 + axis] as number) - at[axis];
  return Math.min(from, to) > reach || Math.max(from, to) < -reach;
}

/** The nearest point within reach, or else the nearest line. */
export function partAt(map: MazeMap, at: Point, reach: number, kinds = KINDS): Part | undefined {
  const point = { part: undefined as Part | undefined, gap: reach };
  const line = { ...point };
  const consider = (best: typeof point, gap: number, part: Part) =>
    gap < best.gap && Object.assign(best, { gap, part });
  for (const kind of kinds) {
    partsOf(map, kind).forEach((numbers, index) => {
      if (isClear(numbers, 0, at, reach) || isClear(numbers, 1, at, reach)) return;
      const shape = numbers.length === 2 ? [numbers] : endsOf(numbers);
      for (const [end, corner] of shape.entries())
        consider(point, distance(at, corner), { kind, index, end });
      consider(line, distanceToLine(at, shape), { kind, index });
    });
  }
  return point.part ?? line.part;
}

const replaced = <Item>(items: Item[] = [], index: number, change: (item: Item) => Item) =>
  items.map((item, at) => (at === index ? change(item) : item));

/** Puts a part's points elsewhere. Walls that shared a corner go on sharing it. */
export function reshaped(map: MazeMap, part: Part, shape: Point[]): MazeMap {
  const [[x, y] = [0, 0]] = shape;
  const { kind, index } = part;
  if (kind === "start") return { ...map, start: { ...map.start, x, y } };
  if (kind === "goal") return { ...map, goal: map.goal && { ...map.goal, x, y } };
  if (kind === "waypoint")
    return { ...map, autopilot: replaced(map.autopilot, index, () => [x, y]) };
  if (kind === "crumb") return { ...map, crumbs: replaced(map.crumbs, index, () => [x, y]) };
  const segment = (points: Point[]) => points.flat() as unknown as Segment;
  if (kind === "gate")
    return {
      ...map,
      gates: replaced(map.gates, index, (gate) => ({ ...gate, line: segment(shape) })),
    };
  const corners = shapeOf(map, part) ?? [];
  const movedFrom = (x: number, y: number) => {
    for (let end = 0; end < corners.length; end++)
      if (corners[end]?.[0] === x && corners[end]?.[1] === y) return shape[end];
    return undefined;
  };
  const follow = (wall: Segment): Segment => {
    const [from, to] = [movedFrom(wall[0], wall[1]), movedFrom(wall[2], wall[3])];
    // The steps of undo share every wall that stays where it is.
    return from || to ? [...(from ?? endsOf(wall)[0]), ...(to ?? endsOf(wall)[1])] : wall;
  };
  return {
    ...map,
    walls: map.walls.map((wall, at) => (at === index ? segment(shape) : follow(wall))),
  };
}

export function without(map: MazeMap, { kind, index }: Part): MazeMap {
  const others = <Item>(items: Item[] = []) => items.filter((_, at) => at !== index);
  switch (kind) {
    case "start":
      return map;
    case "goal":
      return { ...map, goal: undefined };
    case "waypoint":
      return { ...map, autopilot: others(map.autopilot) };
    case "crumb":
      return { ...map, crumbs: others(map.crumbs) };
    case "gate":
      return { ...map, gates: others(map.gates) };
    case "wall":
      return { ...map, walls: others(map.walls) };
  }
}

export function withGate(map: MazeMap, index: number, changes: object): MazeMap {
  return { ...map, gates: replaced(map.gates, index, (gate) => ({ ...gate, ...changes })) };
}
