// The shapes of the robot's sensors, on the track or as a figure.

import type { Pose } from "hebbd";
import type { Surface } from "../../canvas/canvas";
import type { Point } from "../../canvas/geometry";
import { translucent } from "../../canvas/palette";
import { ahead, circles, Pen, polyline } from "../../canvas/pen";
import type { MazeParams, RayDamage, Robot } from "./fields";

/** The dots at the ends of any more would run together. */
const DOTTED_RAYS = 64;

const radians = (degrees: number) => (degrees * Math.PI) / 180;

/** A faulty ray is a broken red line. One whose reading arrives in another's place is purple. */
export function drawRays(
  pen: Pen,
  pose: Pose,
  robot: Robot,
  ranges: number[],
  damage?: RayDamage | null,
): void {
  const { blue, purple, vermilion } = pen.colours;
  const inks = ranges.map(() => blue);
  for (const [place, ray] of damage?.sources.entries() ?? []) {
    if (damage?.faults[place]) inks[ray] = vermilion;
    else if (ray !== place) inks[ray] = purple;
  }
  for (const ink of new Set(inks)) {
    const [clear, blocked, hits] = [new Path2D(), new Path2D(), [] as Point[]];
    for (const [ray, range] of ranges.entries()) {
      if (inks[ray] !== ink) continue;
      const end = ahead(pose, range, robot.ray_angles[ray]);
      polyline([[pose.x, pose.y], end], range < robot.ray_length ? blocked : clear);
      if (range < robot.ray_length) hits.push(end);
    }
    const [width, dashes] = [ink === blue ? 1 : 1.5, ink === vermilion ? [2, 4] : []];
    pen.stroke(clear, translucent(ink, ink === blue ? 0.35 : 0.7), width, dashes);
    pen.stroke(blocked, translucent(ink, 0.85), width, dashes);
    if (ranges.length <= DOTTED_RAYS && ink !== vermilion)
      pen.fill(circles(hits, 2.2 * pen.pixel), ink);
  }
}

/** The left one and then the right, as arcs in front of the body. */
export function drawBumpers(pen: Pen, pose: Pose, radius: number, pressed: boolean[]): void {
  for (const [side, isPressed] of pressed.entries()) {
    const [path, from] = [new Path2D(), pose.heading + (side === 0 ? 0.15 : 0.15 - Math.PI / 2)];
    path.arc(pose.x, pose.y, radius + 4 * pen.pixel, from, from + Math.PI / 2 - 0.3);
    pen.stroke(path, isPressed ? pen.colours.orange : pen.colours.faint, isPressed ? 4 : 2);
  }
}

/** The goal radar's slices go anticlockwise, from the one ahead. */
function radarSlice({ x, y, heading }: Pose, radius: number, slice: number, slices: number) {
  const [path, width] = [new Path2D(), (2 * Math.PI) / slices];
  path.moveTo(x, y);
  path.arc(x, y, radius, heading + (slice - 0.5) * width, heading + (slice + 0.5) * width);
  path.closePath();
  return path;
}

/** The slice that the goal is in, around the robot. */
export function drawLitSlice(pen: Pen, pose: Pose, radius: number, slices: number[]): void {
  for (const [slice, value] of slices.entries()) {
    if (value > 0)
      pen.fill(radarSlice(pose, radius, slice, slices.length), translucent(pen.colours.green, 0.3));
  }
}

/** A crumb sensor's patch of floor. They run from the near ring out, and from left to right. */
function sector(
  { x, y, heading }: Pose,
  sensor: number,
  sensors: number,
  params: MazeParams,
): Path2D {
  const radii = [0, params.crumb_near, params.crumb_mid, params.crumb_far];
  const slices = sensors / (radii.length - 1);
  const [ring, width] = [Math.floor(sensor / slices), radians(params.crumb_spread) / slices];
  const left = heading + width * (slices / 2 - (sensor % slices));
  const path = new Path2D();
  path.arc(x, y, radii[ring + 1] ?? 0, left - width, left);
  path.arc(x, y, radii[ring] ?? 0, left, left - width, true);
  path.closePath();
  return path;
}

interface SectorStyle {
  fill(value: number): string | undefined;
  edge: string;
}

export function drawSectors(
  pen: Pen,
  pose: Pose,
  values: number[],
  params: MazeParams,
  style: SectorStyle,
): void {
  const edges = new Path2D();
  for (const [sensor, value] of values.entries()) {
    const [path, colour] = [sector(pose, sensor, values.length, params), style.fill(value)];
    if (colour) pen.fill(path, colour);
    edges.addPath(path);
  }
  pen.stroke(edges, style.edge, Math.min(0.75, pen.surface.width / 200));
}

const FACING_UP = { x: 0, y: 0, heading: Math.PI / 2 };

/** Frames a fan of sensors as the robot has them, facing up the page. */
function drawFan(surface: Surface, reach: number, spread: number, draw: (pen: Pen) => void): void {
  const behind = reach * Math.max(0, -Math.cos(radians(spread) / 2));
  const scale = Math.min(
    (surface.width - 6) / (2 * reach),
    (surface.height - 8) / (reach + behind),
  );
  Pen.draw(surface, { x: 0, y: (reach - behind) / 2, scale }, draw);
}

export function drawRayFan(
  surface: Surface,
  robot: Robot,
  ranges: number[],
  damage?: RayDamage | null,
): void {
  const half = Math.max(...robot.ray_angles.map(Math.abs));
  drawFan(surface, robot.ray_length, (360 * half) / Math.PI, (pen) => {
    const reach = new Path2D();
    reach.moveTo(0, 0);
    reach.arc(0, 0, robot.ray_length, FACING_UP.heading - half, FACING_UP.heading + half);
    pen.fill(reach, pen.colours.sunken);
    drawRays(pen, FACING_UP, robot, ranges, damage);
  });
}

export function drawBumperFan(surface: Surface, pressed: boolean[]): void {
  drawFan(surface, 1, 360, (pen) => {
    pen.robot(FACING_UP, 0.7, pen.colours.faint);
    drawBumpers(pen, FACING_UP, 0.7, pressed);
  });
}

export function drawCrumbFan(
  surface: Surface,
  values: number[],
  params: MazeParams,
  fill: SectorStyle["fill"],
): void {
  drawFan(surface, params.crumb_far, params.crumb_spread, (pen) => {
    const { sunken, surface: edge } = pen.colours;
    drawSectors(pen, FACING_UP, values, params, { fill: () => sunken, edge: sunken });
    drawSectors(pen, FACING_UP, values, params, { fill, edge });
  });
}

export function drawRadar(surface: Surface, slices: number[]): void {
  drawFan(surface, 1, 360, (pen) => {
    for (const [slice, value] of slices.entries()) {
      const path = radarSlice(FACING_UP, 1, slice, slices.length);
      pen.fill(path, value > 0 ? pen.colours.green : pen.colours.sunken);
      pen.stroke(path, pen.colours.surface, 1.5);
    }
  });
}
