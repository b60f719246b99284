import type { Signal } from "@preact/signals";
import {
  Eraser,
  Flag,
  Grip,
  type IconNode,
  MousePointer2,
  Navigation,
  Route,
  Spline,
  Target,
} from "lucide";
import { distance, type Point } from "../canvas/geometry";
import type { Drag, Touch } from "../canvas/viewport";
import type { MazeMap } from "../worlds/maze/map";
import type { MapDraft } from "./draft";
import type { MapFault } from "./fault";
import { type Part, partAt, reshaped, shapeOf, without } from "./parts";

const CRUMB_PIXELS = 18;
const GOAL_PIXELS = 20;

/** What a tool works on. */
export interface EditorState {
  draft: MapDraft;
  selected: Signal<Part | undefined>;
  /** Where the wall being drawn begins. */
  corner: Signal<Point | undefined>;
  /** What the daemon last found wrong with the map. */
  fault: Signal<MapFault | undefined>;
}

export interface Tool {
  name: string;
  icon: IconNode;
  key: string;
  hint: string;
  grab?(editor: EditorState, touch: Touch): Drag | undefined;
  tap?(editor: EditorState, touch: Touch): void;
}

/** To no more digits than the pointer can tell apart, so that files stay readable. */
function rounded({ at, pixel }: Touch): Point {
  const digits = Math.min(6, Math.max(0, -Math.floor(Math.log10(pixel))));
  return [Number(at[0].toFixed(digits)), Number(at[1].toFixed(digits))];
}

/**
 * A wall's end if one is in reach, so that walls meet with no gap. With Shift, the point is
 * straight across or up from `from`.
 */
export function snapped(map: MazeMap, touch: Touch, from?: Point): Point {
  const part = partAt(map, touch.at, touch.reach, ["wall"]);
  const [x, y] = rounded(touch);
  if (part?.end !== undefined) return shapeOf(map, part)?.[part.end] ?? [x, y];
  if (!from || !touch.shift) return [x, y];
  return Math.abs(x - from[0]) > Math.abs(y - from[1]) ? [x, from[1]] : [from[0], y];
}

export const partUnder = (map: MazeMap, { at, reach }: Touch) => partAt(map, at, reach);

/** A drag that previews `change` as it goes, and is one step of undo. */
function dragging(
  { draft }: EditorState,
  change: (touch: Touch, sofar: MazeMap) => MazeMap,
  first?: Touch,
): Drag {
  const move = (touch: Touch) => {
    draft.preview.value = change(touch, draft.map.value);
  };
  if (first) move(first);
  return {
    move,
    drop: () => draft.edit(draft.map.value),
    cancel() {
      draft.preview.value = null;
    },
  };
}

/** A press puts the map's one start or goal there, and the drag then shapes it. */
function placing<Kind extends "start" | "goal">(
  kind: Kind,
  shaped: (centre: Point, touch: Touch, map: MazeMap) => MazeMap[Kind],
): Tool["grab"] {
  return (editor, first) => {
    editor.selected.value = { kind, index: 0 };
    return dragging(
      editor,
      (touch, map) => ({ ...map, [kind]: shaped(rounded(first), touch, map) }),
      first,
    );
  };
}

const select: Tool = {
  name: "Select",
  icon: MousePointer2,
  key: "v",
  hint: "Drag anything to move it, or the floor to pan.",
  grab(editor, start) {
    const map = editor.draft.map.value;
    const part = partUnder(map, start);
    const shape = part && shapeOf(map, part);
    editor.selected.value = part;
    if (!part || !shape) return undefined;
    return dragging(editor, (touch) => {
      const to = part.kind === "wall" ? snapped(map, touch) : rounded(touch);
      const shifted = ([x, y]: Point) =>
        rounded({ ...touch, at: [x + touch.at[0] - start.at[0], y + touch.at[1] - start.at[1]] });
      return reshaped(
        map,
        part,
        shape.map((point, end) =>
          part.end === undefined ? shifted(point) : end === part.end ? to : point,
        ),
      );
    });
  },
};

const wall: Tool = {
  name: "Wall",
  icon: Spline,
  key: "w",
  hint: "Click each corner, and the last one again to finish. Shift keeps a wall horizontal or vertical.",
  tap({ draft, corner }, touch) {
    const [map, from] = [draft.map.value, corner.value];
    const to = snapped(map, touch, from);
    const finished = from && distance(from, to) < touch.reach;
    if (from && !finished) draft.edit({ ...map, walls: [...map.walls, [...from, ...to]] });
    corner.value = finished ? undefined : to;
  },
};

const crumbs: Tool = {
  name: "Crumbs",
  icon: Grip,
  key: "c",
  hint: "Click to drop a crumb, or drag to leave a trail.",
  grab(editor, start) {
    let last: Point | undefined;
    const scatter = (touch: Touch, map: MazeMap) => {
      if (last && distance(last, touch.at) < CRUMB_PIXELS * touch.pixel) return map;
      last = rounded(touch);
      return { ...map, crumbs: [...(map.crumbs ?? []), last] };
    };
    return dragging(editor, scatter, start);
  },
};

const start: Tool = {
  name: "Start",
  icon: Navigation,
  key: "s",
  hint: "Press where the robot starts, and drag the way that it faces.",
  grab: placing("start", ([x, y], { at, reach }, { start: before }) => {
    const aimed = distance(at, [x, y]) > reach;
    const heading = aimed ? Number(Math.atan2(at[1] - y, at[0] - x).toFixed(3)) : before.heading;
    return { x, y, heading };
  }),
};

const goal: Tool = {
  name: "Goal",
  icon: Target,
  key: "g",
  hint: "Press at the goal's centre, and drag out its radius.",
  grab: placing("goal", ([x, y], { at, pixel }) => {
    const radius = Number(Math.max(distance(at, [x, y]), GOAL_PIXELS * pixel).toPrecision(3));
    return { x, y, radius };
  }),
};

const gate: Tool = {
  name: "Gate",
  icon: Flag,
  key: "t",
  hint: "Drag across the track, from the driver's right to their left.",
  grab(editor, first) {
    const map = editor.draft.map.value;
    const gates = map.gates ?? [];
    const kind = gates.some((each) => each.kind === "lap") ? "detour" : "lap";
    let name: string = kind;
    for (let number = 2; gates.some((each) => each.name === name); number++)
      name = `${kind}_${number}`;
    editor.selected.value = { kind: "gate", index: gates.length };
    return dragging(editor, (touch) => ({
      ...map,
      gates: [...gates, { name, kind, line: [...rounded(first), ...rounded(touch)] }],
    }));
  },
};

const autopilot: Tool = {
  name: "Autopilot",
  icon: Route,
  key: "a",
  hint: "Click each waypoint of a closed route. Robots learn best from a route that passes near both walls.",
  tap({ draft, selected }, touch) {
    const map = draft.map.value;
    const route = map.autopilot ?? [];
    const index =
      selected.value?.kind === "waypoint"
        ? Math.min(selected.value.index + 1, route.length)
        : route.length;
    draft.edit({
      ...map,
      autopilot: [...route.slice(0, index), rounded(touch), ...route.slice(index)],
    });
    selected.value = { kind: "waypoint", index };
  },
};

const erase: Tool = {
  name: "Erase",
  icon: Eraser,
  key: "e",
  hint: "Click or drag over what you want to remove.",
  grab(editor, first) {
    editor.selected.value = undefined;
    const eraseAt = (touch: Touch, map: MazeMap) => {
      const part = partUnder(map, touch);
      return part ? without(map, part) : map;
    };
    return dragging(editor, eraseAt, first);
  },
};

export const TOOLS = [select, wall, crumbs, start, goal, gate, autopilot, erase] as const;
