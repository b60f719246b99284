import { useSignal } from "@preact/signals";
import type { Pose } from "hebbd";
import { distance, type Point } from "../canvas/geometry";
import type { Drag, Touch } from "../canvas/viewport";
import type { Playback } from "../playback/playback";
import { attempt } from "../ui/notices";
import { pointOf } from "../worlds/trail";
import type { Movable } from "../worlds/world";

/**
 * Dragging moves the robot, or turns it with Shift, or moves one of the world's things. The daemon
 * is told when it is dropped.
 */
export function useDragging(playback: Playback) {
  const { shown, present, ended, world, setting, session } = playback;
  const ghost = useSignal<Pose | null>(null);
  const carried = useSignal<Point | null>(null);
  const cancel = () => {
    ghost.value = null;
    carried.value = null;
  };
  const dragRobot: Drag = {
    move({ at: [x, y], shift }) {
      const from = ghost.peek() ?? (shown.peek().pose as Pose);
      ghost.value = shift
        ? { ...from, heading: Math.atan2(y - from.y, x - from.x) }
        : { ...from, x, y };
    },
    async drop() {
      const pose = ghost.peek();
      if (pose) await attempt(() => session.set({ pose }));
      cancel();
    },
    cancel,
  };
  const dragThing = (thing: Movable): Drag => ({
    move({ at }) {
      carried.value = at;
    },
    async drop() {
      const to = carried.peek();
      if (to) await attempt(() => session.set({ params: thing.paramsFor(to) }));
      cancel();
    },
    cancel,
  });
  const grab = ({ at, reach }: Touch): Drag | undefined => {
    if (!playback.mine || shown.peek().tick !== present.peek().tick || ended.peek())
      return undefined;
    const radius = Math.max(world.robot(setting.peek()).radius, 1.5 * reach);
    if (distance(at, pointOf(shown.peek().pose as Pose)) < radius) return dragRobot;
    const things = world.movables?.(setting.peek()) ?? [];
    const thing = things.find((each) => distance(at, each.at) < 1.5 * reach);
    return thing && dragThing(thing);
  };
  return {
    ghost,
    carried,
    grab,
    hover: (touch: Touch | null) => (touch && grab(touch) ? "move" : undefined),
  };
}
