export const clamp = (value: number, low: number, high: number) =>
  Math.min(high, Math.max(low, value));

export type Point = readonly [x: number, y: number];

export const distance = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);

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
