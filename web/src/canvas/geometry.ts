export const clamp = (value: number, low: number, high: number) =>
  Math.min(high, Math.max(low, value));

export type Point = readonly [x: number, y: number];

export const distance = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** The point of the segment from `a` to `b` that is nearest to `at`. */
export function nearestOn(a: Point, b: Point, at: Point): Point {
  const [dx, dy] = [b[0] - a[0], b[1] - a[1]];
  const along = ((at[0] - a[0]) * dx + (at[1] - a[1]) * dy) / (dx * dx + dy * dy || 1);
  const share = clamp(along, 0, 1);
  return [a[0] + share * dx, a[1] + share * dy];
}

const sideOf = (a: Point, b: Point, at: Point) =>
  Math.sign((b[0] - a[0]) * (at[1] - a[1]) - (b[1] - a[1]) * (at[0] - a[0]));

/** Whether the segment from `a` to `b` crosses the one from `c` to `d`. */
export const crosses = (a: Point, b: Point, c: Point, d: Point) =>
  sideOf(a, b, c) !== sideOf(a, b, d) && sideOf(c, d, a) !== sideOf(c, d, b);

export interface Bounds {
  left: number;
  bottom: number;
  right: number;
  top: number;
}

/** Each shape is the x and y of one point after another. */
export function boundsOf(shapes: Iterable<readonly number[]>): Bounds {
  const bounds = { left: Infinity, bottom: Infinity, right: -Infinity, top: -Infinity };
  for (const shape of shapes) {
    for (let at = 0; at < shape.length; at += 2) {
      const [x, y] = [shape[at] as number, shape[at + 1] as number];
      bounds.left = Math.min(bounds.left, x);
      bounds.right = Math.max(bounds.right, x);
      bounds.bottom = Math.min(bounds.bottom, y);
      bounds.top = Math.max(bounds.top, y);
    }
  }
  return bounds;
}

/** The least of 1, 2 or 5 times a power of ten that is at least `value`. */
export function roundStep(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return ([1, 2, 5].find((each) => each * power >= value) ?? 10) * power;
}
