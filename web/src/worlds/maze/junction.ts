import { crosses, distance, nearestOn, type Point } from "../../canvas/geometry";
import type { Moment } from "../../playback/rows";
import { pointOf } from "../trail";
import type { MazeSetting } from "./fields";
import { endsOf } from "./map";

/** Whether the autopilot's route is within the rangefinders' reach, with no wall in between. */
function isOnRoute({ scene, params }: MazeSetting, at: Point): boolean {
  const route = scene.autopilot ?? [];
  return route.some((from, index) => {
    const nearest = nearestOn(from, route[(index + 1) % route.length] as Point, at);
    if (distance(at, nearest) > params.ray_length) return false;
    return !scene.walls.some((wall) => crosses(at, nearest, ...endsOf(wall)));
  });
}

/**
 * When the robot left the short way. A detour's gate is far inside it, so this looks back along the
 * trail for the last place that was on the route. With no route, it gives the trail's beginning.
 */
export function junctionBefore(setting: MazeSetting, trail: Moment[]): number | undefined {
  const last = trail.findLast(({ pose }) => pose && isOnRoute(setting, pointOf(pose)));
  return (last ?? trail[0])?.tick;
}
