// Figures in the world's own space: where robots went, and fields such as light and sound.

import * as Plot from "@observablehq/plot";
import type { ExperimentSummary } from "hebbd";
import { boundsOf } from "../canvas/geometry";
import { words } from "../ui/format";
import type { Outline } from "../worlds/plot";
import { plotOf } from "../worlds/plots";
import { coordinatesOf, hasVariants, variantKey } from "./results";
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

const GOAL_SIDES = 48;

function goalRing({ goal }: Outline): number[][] {
  if (!goal) return [];
  return Array.from({ length: GOAL_SIDES + 1 }, (_, index) => {
    const angle = (2 * Math.PI * index) / GOAL_SIDES;
    return [goal.x + goal.radius * Math.cos(angle), goal.y + goal.radius * Math.sin(angle)];
  });
}

/** Draws many lines as one SVG element. Each is x1, y1, x2 and y2, or a dot at x and y. */
function strokes(
  lines: Outline["walls"],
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

function scenery(outline: Outline, stroke = "currentColor") {
  return [
    strokes(outline.grid, stroke, 1, 0.25),
    strokes(outline.dots, stroke, 2.2, 0.45),
    strokes(outline.walls, stroke, 1.2),
    Plot.line(goalRing(outline), { stroke, strokeWidth: 1.2 }),
  ];
}

/** A square around the scene, so that x and y have one scale. */
function square(outline: Outline, path: number[][], margin: number) {
  const lines = [...outline.walls, ...outline.grid];
  const { left, bottom, right, top } = boundsOf([
    ...(lines.length > 0 ? lines : path),
    ...goalRing(outline),
  ]);
  const half = (0.5 + margin) * Math.max(right - left, top - bottom, 1e-6);
  const scale = (middle: number) => ({ domain: [middle - half, middle + half], axis: null });
  return { x: scale((left + right) / 2), y: scale((bottom + top) / 2) };
}

function conditionName(summary: ExperimentSummary, at: ReturnType<typeof coordinatesOf>): string {
  const variants = hasVariants(summary) ? [variantKey(summary)] : [];
  const names = [...variants, ...Object.keys(summary.spec.axes ?? {})];
  return placeName(Object.fromEntries(names.map((name) => [name, at[name] ?? null])));
}

export function drawPaths({ summary, conditions, pick }: View) {
  const world = plotOf(summary.spec.world);
  const paths = summary.paths ?? [];
  const drawn = [...new Set(paths.map((path) => path.condition))];
  const width = SHEET_WIDTH / Math.max(2, Math.min(3, drawn.length));
  const panels = drawn.flatMap((index) => {
    const condition = summary.conditions[index];
    if (!condition || !conditions.includes(condition)) return [];
    const own = paths.filter((path) => path.condition === index);
    const scene = summary.scenes?.[own[0]?.scene ?? 0];
    if (!scene) return [];
    const outline = world.outline(scene);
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
      ...square(outline, own[0]?.points ?? [], world.margin),
      ...margins,
      width,
      height: width,
      marks: [...scenery(outline), ...trails],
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
  const [world, scene] = [plotOf(summary.spec.world), summary.scenes?.[0]];
  if (!scene) return undefined;
  const unit = world.lengthUnit ? ` (${world.lengthUnit})` : "";
  const size = SHEET_WIDTH / 2;
  const parts = (world.rasters?.(scene) ?? []).map(({ name, bounds, rows }) => {
    const { left: x1, bottom: y1, right: x2, top: y2 } = bounds;
    const values = rows.flat();
    const [width, height] = [values.length / rows.length, rows.length];
    const color = { scheme: "magma", domain: [0, Math.max(...values)], label: name } as const;
    const axis = { ...CENTRED, ticks: 6 };
    const plot = panel("", {
      width: size,
      height: size - 16,
      x: { ...axis, domain: [x1, x2], label: `x${unit}` },
      y: { ...axis, domain: [y1, y2], label: `y${unit}` },
      color,
      marks: [
        Plot.raster(values, { width, height, x1, y1, x2, y2 }),
        ...scenery(world.outline(scene), "#fff"),
      ],
    });
    return { ramp: { ...colourRamp(color), width: size }, plot };
  });
  return sheet([parts.map((part) => part.ramp), parts.map((part) => part.plot)]);
}
