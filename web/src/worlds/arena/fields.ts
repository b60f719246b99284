// The arena's scene, parameters and fields, as far as the page reads them.
import type { Bounds } from "../../canvas/geometry";
import type { Moment } from "../../playback/rows";
import type { DamageParams } from "../damage";

export interface ArenaScene {
  source: { x: number; y: number };
  lamp: { x: number; y: number };
  speaker: { x: number; y: number };
  goal_radius: number;
  grid: { left: number; top: number; cell_size: number; columns: number; rows: number };
  robot_radius: number;
  field_of_view: number;
  view_axis: number;
  tick_seconds: number;
  /** Rows run from the bottom up. */
  fields: Bounds & { columns: number; rows: number; light: number[][]; sound: number[][] };
}

export interface ArenaParams extends DamageParams {
  robot_speed: number;
  teacher: boolean;
}

export interface ArenaFields extends Moment {
  sensors: { light: number; sound: number; past_light: number; past_sound: number };
  inputs: number[];
  teacher: number[];
  behaviour: string | null;
  time: number;
  distance: number;
  decider?: "light" | "sound" | "both" | null;
  light_share?: number | null;
  sound_share?: number | null;
  agreement?: number | null;
  /** For each neuron, how many ticks ago it spiked. */
  spikes?: number[][];
  network?: { weights?: number[][] };
}

export const SOUND_INPUTS = 4;

export const INPUTS = [
  "louder",
  "quieter",
  "a little louder",
  "a little quieter",
  "seen, forward",
  "seen, backward",
  "lost",
];

/** The protocol's word for each behaviour, and the page's. */
export const BEHAVIOURS = [
  ["continue", "go on"],
  ["invert", "turn back"],
  ["left", "veer left"],
  ["reverse_right", "back right"],
] as const;

export const senseColour = (input: number) => (input < SOUND_INPUTS ? "blue" : "orange");
