// Figures in the world's own space: where robots went, and the arena's fields.

import * as Plot from "@observablehq/plot";
import type { ExperimentSummary } from "hebbd";
import { boundsOf } from "../canvas/geometry";
import { words } from "../ui/format";
import type { ArenaScene } from "../worlds/arena/fields";
import { gridLines } from "../worlds/arena/grid";
import { coordinatesOf, variantKey } from "./results";
import {
  colourRamp,
  create,
  outcomeColour,
  panel,
  picking,
  SHEET_WIDTH,
  sheet,
  swatches,
} from "./sheet";
import type { View } from "./view";
import { CENTRED, placeName } from "./wording";

type Position = number[];
interface Place {
  x: number;
  y: number;
}

// The parts of each world's "scene" field that are drawn here.
interface Scene {
  walls?: number[][];
  crumbs?: Position[];
  goal?: Place & { radius: number };
  source?: Place;
  goal_radius?: number;
  grid?: ArenaScene["grid"];
  fields?: ArenaScene["fields"];
}

function goalRing({ goal, source, goal_radius }: Scene): Position[] {
  const [centre, radius = 0] = [goal ?? source, goal?.radius ?? goal_radius];
  return Array.from({ length: centre ? 49 : 0 }, (_, index) => [
    (centre?.x ?? 0) + radius * Math.cos((index * Math.PI) / 24),
    (centre?.y ?? 0) + radius * Math.sin((index * Math.PI) / 24),
  ]);
}

/** A mark of one element, however many lines it has. Each is x1, y1, x2 and y2, or a dot at x and y. */
function strokes(
  lines: number[][],
  stroke: string,
  width: number,
  opacity = 1,
): Plot.RenderFunction {
  return (_, { x, y }) => {
    const at = (a = 0, b = 0) => `${Math.round(10 * x?.(a)) / 10},${Math.round(10 * y?.(b)) / 10}`;
    const d = lines.map(([x1, y1, x2 = x1, y2 = y1]) => `M${at(x1, y1)}L${at(x2, y2)}`).join("");
    const style = { "stroke-width": width, "stroke-opacity": opacity, "stroke-linecap": "round" };
    return create("path", { d, fill: "none", stroke, ...style });
  };
}

function scenery(scene: Scene, stroke = "currentColor") {
  return [
    strokes(scene.grid ? gridLines(scene.grid) : [], stroke, 1, 0.25),
    strokes(scene.crumbs ?? [], stroke, 2.2, 0.45),
    strokes(scene.walls ?? [], stroke, 1.2),
    Plot.line(goalRing(scene), { stroke, strokeWidth: 1.2 }),
  ];
}

/** A square around the scene, so that x and y have one scale. */
function square(scene: Scene, path: Position[]) {
  const lines = scene.walls ?? (scene.grid ? gridLines(scene.grid) : []);
  const { left, bottom, right, top } = boundsOf([
    ...(lines.length > 0 ? lines : path),
    ...goalRing(scene),
  ]);
  const half = (scene.grid ? 0.68 : 0.52) * Math.max(right - left, top - bottom, 1e-6);
  const scale = (middle: number) => ({ domain: [middle - half, middle + half], axis: null });
  return { x: scale((left + right) / 2), y: scale((bottom + top) / 2) };
}

function conditionName(summary: ExperimentSummary, at: ReturnType<typeof coordinatesOf>): string {
  const variants = (summary.spec.variants?.length ?? 0) > 1 ? [variantKey(summary)] : [];
  const names = [...variants, ...Object.keys(summary.spec.axes ?? {})];
  return placeName(Object.fromEntries(names.map((name) => [name, at[name] ?? null])));
}

export function drawPaths({ summary, conditions, pick }: View) {
  const paths = summary.paths ?? [];
  const drawn = [...new Set(paths.map((path) => path.condition))];
  const width = SHEET_WIDTH / Math.max(2, Math.min(3, drawn.length));
  const panels = drawn.flatMap((index) => {
    const condition = summary.conditions[index];
    if (!condition || !conditions.includes(condition)) return [];
    const own = paths.filter((path) => path.condition === index);
    const scene = (summary.scenes?.[own[0]?.scene ?? 0] ?? {}) as Scene;
    const at = coordinatesOf(condition);
    // The first outcome is the one sought, so it is drawn on top.
    const trails = own.toReversed().flatMap(({ points, outcome, trial }) => {
      const stroke = outcomeColour(outcome);
      const render = picking([{ at, conditions: [condition], trial }], pick);
      const title = () => `trial ${trial}: ${words(outcome)}`;
      return [
        Plot.line(points, { stroke, strokeWidth: 1.3, clip: true, z: null, title, render }),
        Plot.dot(points.slice(0, 1), { stroke, r: 3.5, clip: true }),
        Plot.dot(points.slice(-1), { fill: stroke, r: 3.5, clip: true }),
      ];
    });
    const margins = { marginLeft: 8, marginRight: 8, marginTop: 4, marginBottom: 12 };
    return panel(conditionName(summary, at), {
      ...square(scene, own[0]?.points ?? []),
      ...margins,
      width,
      height: width,
      marks: [...scenery(scene), ...trails],
    });
  });
  const seen = summary.outcomes.filter((outcome) => paths.some((path) => path.outcome === outcome));
  const keys = swatches([
    ...seen.map((outcome): [string, string] => [words(outcome), outcomeColour(outcome)]),
    ["start", "currentColor", "○"],
    ["end", "currentColor", "●"],
  ]);
  return sheet([[keys], panels]);
}

export function drawFields({ summary }: View) {
  const scene = (summary.scenes?.[0] ?? {}) as Scene;
  const { fields } = scene;
  if (!fields) return undefined;
  const { left: x1, bottom: y1, right: x2, top: y2, columns: width, rows: height } = fields;
  const size = SHEET_WIDTH / 2;
  const parts = (["light", "sound"] as const).map((sense) => {
    const values = fields[sense].flat();
    const color = { scheme: "magma", domain: [0, Math.max(...values)], label: sense } as const;
    const axis = { ...CENTRED, ticks: 6 };
    const plot = panel("", {
      width: size,
      height: size - 16,
      x: { ...axis, domain: [x1, x2], label: "x (m)" },
      y: { ...axis, domain: [y1, y2], label: "y (m)" },
      color,
      marks: [Plot.raster(values, { width, height, x1, y1, x2, y2 }), ...scenery(scene, "#fff")],
    });
    return { ramp: { ...colourRamp(color), width: size }, plot };
  });
  return sheet([parts.map((part) => part.ramp), parts.map((part) => part.plot)]);
}
