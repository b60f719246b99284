// How the maze's robots are driven, damaged and labelled.
import { figure } from "../../ui/format";
import { commonDamage, INVERTED, UNDAMAGED } from "../damage";
import type { DamagePreset, Driving } from "../world";
import type { MazeSetting, Robot } from "./fields";

/** The keys ask for less than the motors can give, since a person could not react in time. */
export const DRIVES: Record<Robot["drive"], Driving> = {
  steered: {
    adds: false,
    keys: {
      ArrowLeft: { action: [1], does: "Turn left" },
      ArrowRight: { action: [-1], does: "Turn right" },
      ArrowUp: { action: [0], does: "Go straight" },
    },
  },
  inertial: {
    adds: true,
    keys: {
      ArrowLeft: { action: [0.5, 0], does: "Turn more to the left" },
      ArrowRight: { action: [-0.5, 0], does: "Turn more to the right" },
      ArrowUp: { action: [0, 0.25], does: "Speed up" },
      ArrowDown: { action: [0, -0.25], does: "Slow down" },
    },
  },
  wheels: {
    adds: true,
    keys: {
      ArrowLeft: { action: [-0.15, 0.15], does: "Turn left" },
      ArrowRight: { action: [0.15, -0.15], does: "Turn right" },
      ArrowUp: { action: [0.7, 0.7], does: "Go forward" },
      ArrowDown: { action: [-0.7, -0.7], does: "Go back" },
    },
  },
};

export const MAZE_UNDAMAGED = {
  ...UNDAMAGED,
  sensor_loss: 0,
  sensor_stuck: 0,
  sensor_flip: 0,
  sensor_order: "straight",
};

export const MAZE_DAMAGE_PRESETS: DamagePreset[] = [
  INVERTED,
  { label: "Blind half the rays", params: { sensor_loss: 0.5 } },
  { label: "Shuffle the rays", params: { sensor_order: "shuffled" } },
];

export function mazeDamage({ params }: MazeSetting): string[] {
  const found = commonDamage(params);
  const shares = {
    blind: params.sensor_loss,
    stuck: params.sensor_stuck,
    flipped: params.sensor_flip,
  };
  for (const [fault, share] of Object.entries(shares)) {
    if (share > 0) found.push(`${figure(100 * share)}% of the rays ${fault}`);
  }
  if (params.sensor_order !== "straight") found.push(`rays ${params.sensor_order}`);
  return found;
}

function bearingName(radians: number): string {
  const degrees = Math.round((180 * radians) / Math.PI);
  if (degrees === 0) return "ahead";
  if (Math.abs(degrees) === 180) return "behind";
  return `${Math.abs(degrees)}° ${degrees > 0 ? "left" : "right"}`;
}

export function mazeSensorNames({ scene }: MazeSetting, kind: string): string[] | undefined {
  if (kind === "rays") return scene.robot.ray_angles.map(bearingName);
  if (kind === "radar") return ["ahead", "left", "behind", "right"];
  if (kind === "bumpers") return ["left", "right"];
  return undefined;
}
