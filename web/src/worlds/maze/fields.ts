// The maze's parameters and fields, as far as the page reads them.
import type { Moment } from "../../playback/rows";
import type { DamageParams } from "../damage";
import type { Setting } from "../world";
import type { MazeMap } from "./map";

export interface MazeParams extends DamageParams {
  sensor_loss: number;
  sensor_stuck: number;
  sensor_flip: number;
  sensor_order: "straight" | "mirrored" | "shuffled";
  reward_source: "progress" | "effort";
  robot_radius: number;
  robot_speed: number;
  ray_length: number;
  crumb_seed: number | null;
  crumb_spread: number;
  crumb_near: number;
  crumb_mid: number;
  crumb_far: number;
  train_ticks: number;
  eval_ticks: number;
  optimal_laps: number;
  detour_laps: number;
  escape_distance: number;
}

export interface Robot {
  drive: "steered" | "inertial" | "wheels";
  radius: number;
  ray_length: number;
  /** In radians to the left of its heading. */
  ray_angles: number[];
  bumpers: boolean;
}

export type MazeScene = MazeMap & { robot: Robot };

export type MazeSetting = Setting<MazeScene, MazeParams>;

/** For each place in the observation, the ray that it is read from, and any fault of that ray. */
export interface RayDamage {
  sources: number[];
  faults: ("lost" | "stuck" | "flipped" | null)[];
}

export interface MazeFields extends Moment {
  sensors: { ranges: number[]; crumbs: number[]; radar?: number[]; bumpers?: boolean[] };
  ray_damage?: RayDamage | null;
  phase: "training" | "evaluation";
  laps: number;
  detours: number;
  applied_action: number | number[] | null;
  own_action: number | null;
  outcome_reason: string | null;
  coached?: boolean;
  features?: number[];
  reconstruction?: number[];
  /** Only a robot that learns with no autopilot has this. */
  ray_reconstruction?: number[] | null;
  network?: {
    ray_weights?: number[];
    crumb_weights?: number[];
    feature_weights?: number[];
    /** A row for each crumb sensor, and a column for each feature. */
    encoder_weights?: number[][];
  };
}
