import { useSignal } from "@preact/signals";
import type { Pose } from "hebbd";
import { distance } from "../canvas/geometry";
import type { Drag, Touch } from "../canvas/viewport";
import type { Playback } from "../playback/playback";
import { attempt } from "../ui/notices";
import { pointOf } from "../worlds/trail";

/** Dragging moves the robot, or turns it with Shift. The daemon is told when it is dropped. */
export function useRobotDrag(playback: Playback) {
  const { shown, present, ended, world, setting, session } = playback;
  const ghost = useSignal<Pose | null>(null);
  const isOver = ({ at, reach }: Touch) => {
    const radius = Math.max(world.robot(setting.peek()).radius, 1.5 * reach);
    const movable = playback.mine && shown.peek().tick === present.peek().tick && !ended.peek();
    return movable && distance(at, pointOf(shown.peek().pose as Pose)) < radius;
  };
  const drag: Drag = {
    move({ at: [x, y], shift }) {
      const from = ghost.peek() ?? (shown.peek().pose as Pose);
      ghost.value = shift
        ? { ...from, heading: Math.atan2(y - from.y, x - from.x) }
        : { ...from, x, y };
    },
    async drop() {
      const pose = ghost.peek();
      if (pose) await attempt(() => session.set({ pose }));
      ghost.value = null;
    },
    cancel() {
      ghost.value = null;
    },
  };
  return {
    ghost,
    grab: (touch: Touch) => (isOver(touch) ? drag : undefined),
    hover: (touch: Touch | null) => (touch && isOver(touch) ? "move" : undefined),
  };
}
