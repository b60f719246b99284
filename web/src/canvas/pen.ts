import type { Pose } from "hebbd";
import type { Framing } from "./camera";
import { type Surface, write } from "./canvas";
import type { Point } from "./geometry";
import type { Palette } from "./palette";

const TURN = 2 * Math.PI;
/** From this many shapes on, they are drawn in a cheaper way. */
export const MANY = 2000;

export const ahead = ({ x, y, heading }: Pose, distance: number, bearing = 0): Point => [
  x + distance * Math.cos(heading + bearing),
  y + distance * Math.sin(heading + bearing),
];

export function polyline(points: Iterable<Point>, path = new Path2D()): Path2D {
  let begun = false;
  for (const [x, y] of points) {
    if (begun) path.lineTo(x, y);
    else path.moveTo(x, y);
    begun = true;
  }
  return path;
}

/** A closed curve that rounds off each of a polygon's corners. */
export function roundedLoop(corners: Point[], path: Path2D): Path2D {
  for (const [index, [x, y]] of [...corners, ...corners.slice(0, 1)].entries()) {
    const [nextX, nextY] = corners[(index + 1) % corners.length] as Point;
    if (index === 0) path.moveTo((x + nextX) / 2, (y + nextY) / 2);
    else path.quadraticCurveTo(x, y, (x + nextX) / 2, (y + nextY) / 2);
  }
  return path;
}

export function segments(lines: Iterable<readonly number[]>): Path2D {
  const path = new Path2D();
  for (const [x1 = 0, y1 = 0, x2 = 0, y2 = 0] of lines) {
    path.moveTo(x1, y1);
    path.lineTo(x2, y2);
  }
  return path;
}

export function circles(centres: Iterable<Point>, radius: number): Path2D {
  const path = new Path2D();
  for (const [x, y] of centres) {
    path.moveTo(x + radius, y);
    path.arc(x, y, radius, 0, TURN);
  }
  return path;
}

/** Draws in a world's own units, with y up. Widths and dashes are in pixels. */
export class Pen {
  readonly context: CanvasRenderingContext2D;
  readonly colours: Palette;
  /** One pixel, in the world's units. */
  readonly pixel: number;

  private constructor(
    readonly surface: Surface,
    framing: Framing,
  ) {
    this.context = surface.context;
    this.colours = surface.colours;
    this.pixel = 1 / framing.scale;
  }

  static draw(surface: Surface, framing: Framing, draw: (pen: Pen) => void): void {
    const { context, width, height } = surface;
    context.save();
    context.translate(width / 2, height / 2);
    context.scale(framing.scale, -framing.scale);
    context.translate(-framing.x, -framing.y);
    draw(new Pen(surface, framing));
    context.restore();
  }

  /** Whether this is a thumbnail, with no room for fine detail. */
  get small(): boolean {
    return this.room < 200;
  }

  /** The picture's shorter side, in pixels. */
  get room(): number {
    return Math.min(this.surface.width, this.surface.height);
  }

  fill(path: Path2D, colour: string | CanvasGradient, rule?: CanvasFillRule): void {
    this.context.fillStyle = colour;
    this.context.fill(path, rule);
  }

  /** Many are drawn as squares, which cost a third as much. */
  dots(centres: readonly Point[], pixels: number, colour: string): void {
    const radius = pixels * this.pixel;
    this.context.fillStyle = colour;
    if (centres.length < MANY) this.context.fill(circles(centres, radius));
    else
      for (const [x, y] of centres)
        this.context.fillRect(x - 0.7 * radius, y - 0.7 * radius, 1.4 * radius, 1.4 * radius);
  }

  stroke(path: Path2D, colour: string, width = 1, dashes: number[] = []): void {
    this.context.strokeStyle = colour;
    this.context.lineWidth = width * this.pixel;
    this.context.setLineDash(dashes.map((dash) => dash * this.pixel));
    this.context.stroke(path);
  }

  label(text: string, [x, y]: Point, colour: string, align?: CanvasTextAlign): void {
    this.context.save();
    this.context.translate(x, y);
    this.context.scale(this.pixel, -this.pixel);
    write(this.surface, text, [0, 0], colour, align);
    this.context.restore();
  }

  /** The radius that `robot` draws, which is never too small to see. */
  robotRadius(trueRadius: number): number {
    return Math.max(trueRadius, (this.small ? 3.5 : 7.5) * this.pixel);
  }

  /** A broken ring round the robot, which says that its steering is damaged. */
  damageRing({ x, y }: Pose, trueRadius: number): void {
    const ring = circles([[x, y]], this.robotRadius(trueRadius) + 5 * this.pixel);
    this.stroke(ring, this.colours.vermilion, 2.5, [3, 5]);
  }

  /** A disc with an arrowhead. */
  robot(pose: Pose, trueRadius: number, colour: string): void {
    const radius = this.robotRadius(trueRadius);
    const body = circles([[pose.x, pose.y]], radius);
    this.stroke(body, this.colours.floor, this.small ? 2 : 4);
    this.fill(body, colour);
    if (this.small) return;
    const arrow = [
      ahead(pose, 0.7 * radius),
      ahead(pose, 0.62 * radius, 2.3),
      ahead(pose, -0.15 * radius),
      ahead(pose, 0.62 * radius, -2.3),
    ];
    this.fill(polyline(arrow), this.colours.floor);
  }
}
