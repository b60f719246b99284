// The shapes of the robot's two kinds of sensor, on the track or as a figure.

import type { Pose } from "hebbd";
import type { Surface } from "../../canvas/canvas";
import type { Point } from "../../canvas/geometry";
import { translucent } from "../../canvas/palette";
import { ahead, circles, Pen, polyline } from "../../canvas/pen";
import type { MazeParams } from "./fields";

/** The dots at the ends of any more would run together. */
const DOTTED_RAYS = 64;

const radians = (degrees: number) => (degrees * Math.PI) / 180;

/** From the leftmost ray to the rightmost. */
const rayBearing = (ray: number, rays: number, { ray_spread }: MazeParams) =>
  (radians(ray_spread) * ((rays - 1) / 2 - ray)) / Math.max(rays - 1, 1);

export function drawRays(pen: Pen, pose: Pose, ranges: number[], params: MazeParams): void {
  const [clear, blocked, hits] = [new Path2D(), new Path2D(), [] as Point[]];
  for (const [ray, range] of ranges.entries()) {
    const end = ahead(pose, range, rayBearing(ray, ranges.length, params));
    polyline([[pose.x, pose.y], end], range < params.ray_length ? blocked : clear);
    if (range < params.ray_length) hits.push(end);
  }
  pen.stroke(clear, translucent(pen.colours.blue, 0.35));
  pen.stroke(blocked, translucent(pen.colours.blue, 0.85));
  if (ranges.length <= DOTTED_RAYS) pen.fill(circles(hits, 2.2 * pen.pixel), pen.colours.blue);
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

export function drawRayFan(surface: Surface, ranges: number[], params: MazeParams): void {
  drawFan(surface, params.ray_length, params.ray_spread, (pen) => {
    const [reach, half] = [new Path2D(), radians(params.ray_spread) / 2];
    reach.moveTo(0, 0);
    reach.arc(0, 0, params.ray_length, FACING_UP.heading - half, FACING_UP.heading + half);
    pen.fill(reach, pen.colours.sunken);
    drawRays(pen, FACING_UP, ranges, params);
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

/** The goal radar's slices go anticlockwise, from the one ahead. */
export function drawRadar(surface: Surface, slices: number[]): void {
  drawFan(surface, 1, 360, (pen) => {
    const width = (2 * Math.PI) / slices.length;
    for (const [slice, value] of slices.entries()) {
      const middle = FACING_UP.heading + slice * width;
      const path = new Path2D();
      path.moveTo(0, 0);
      path.arc(0, 0, 1, middle - width / 2, middle + width / 2);
      path.closePath();
      pen.fill(path, value > 0 ? pen.colours.green : pen.colours.sunken);
      pen.stroke(path, pen.colours.surface, 1.5);
    }
  });
}
