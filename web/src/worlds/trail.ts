import type { Pose } from "hebbd";
import type { Point } from "../canvas/geometry";
import type { Moment } from "../playback/rows";

export const pointOf = ({ x, y }: { x: number; y: number }): Point => [x, y];

/**
 * A smooth line through the rows' poses. It breaks at a reset, and where the robot went further than
 * `stride` a tick allows, since it was then put there by hand.
 */
export function trailPath(rows: readonly Moment[], stride: number): Path2D {
  const path = new Path2D();
  let before: Moment | undefined;
  for (const row of rows) {
    const [{ x, y }, from] = [row.pose as Pose, before?.pose];
    const reach = 2 * stride * (row.tick - (before?.tick ?? 0));
    if (from && row.episode === before?.episode && Math.hypot(x - from.x, y - from.y) <= reach) {
      path.quadraticCurveTo(from.x, from.y, (from.x + x) / 2, (from.y + y) / 2);
    } else {
      if (from) path.lineTo(from.x, from.y);
      path.moveTo(x, y);
    }
    before = row;
  }
  if (before?.pose) path.lineTo(...pointOf(before.pose));
  return path;
}
