// The damage that a robot can have in any world.
import type { Params } from "hebbd";
import { figure } from "../ui/format";
import type { DamagePreset } from "./world";

export const UNDAMAGED: Params = {
  sensor_noise: 0,
  action_gain: 1,
  action_bias: 0,
  action_noise: 0,
};

export const INVERTED: DamagePreset = { label: "Invert the steering", params: { action_gain: -1 } };

export interface DamageParams {
  sensor_noise: number;
  action_gain: number;
  action_bias: number;
  action_noise: number;
}

export function steeringDamage({ action_gain, action_bias, action_noise }: DamageParams): string[] {
  const found: string[] = [];
  if (action_gain === -1) found.push("steering inverted");
  else if (action_gain !== 1) found.push(`steering × ${figure(action_gain)}`);
  if (action_bias !== 0) found.push(`pulls to the ${action_bias > 0 ? "left" : "right"}`);
  if (action_noise > 0) found.push("noisy steering");
  return found;
}

export function commonDamage(params: DamageParams): string[] {
  return [...steeringDamage(params), ...(params.sensor_noise > 0 ? ["noisy sensors"] : [])];
}
