import { translucent } from "../../canvas/palette";
import { figure } from "../../ui/format";
import { commonDamage, INVERTED, steeringDamage, UNDAMAGED } from "../damage";
import { pointOf } from "../trail";
import type { Driving, World } from "../world";
import {
  type ArenaFields,
  type ArenaParams,
  type ArenaScene,
  INPUTS,
  SOUND_INPUTS,
} from "./fields";
import { Figures } from "./figures";
import { areApart, drawFloor } from "./floor";

const SECONDS_A_POINT = 0.1;
const CELLS_ASIDE = 3;

const DRIVING: Driving = {
  adds: false,
  keys: {
    ArrowLeft: { action: [2], does: "Veer left" },
    ArrowRight: { action: [3], does: "Reverse, turning right" },
    ArrowUp: { action: [0], does: "Go on" },
    ArrowDown: { action: [1], does: "Turn back" },
  },
};

export const arena: World<ArenaScene, ArenaParams, ArenaFields> = {
  layers: { light: true, sound: true, start_grid: true, field_of_view: true },
  band: {
    field: "decider",
    label: "Deciding sense",
    values: {
      sound: { label: "sound", colour: "blue" },
      light: { label: "light", colour: "orange" },
      both: { label: "both", colour: "green" },
    },
  },
  marks: {
    goal: { shape: "diamond", colour: "green" },
    timeout: { shape: "cross", colour: "vermilion" },
  },
  failureEvents: [],
  traces: [
    { label: "Sound", field: "sensors", part: "sound", colour: "blue" },
    { label: "Light", field: "sensors", part: "light", colour: "orange" },
  ],
  trailFields: [],
  hasSteadyReward: false,
  undamaged: { ...UNDAMAGED, lamp_x: 0, lamp_y: 0, speaker_x: 0, speaker_y: 0 },
  curves: ["reward", "distance"],
  scores: ["time_to_goal"],

  driving: () => DRIVING,
  damagePresets: ({ scene }) => [
    INVERTED,
    { label: "Move the lamp aside", params: { lamp_x: -CELLS_ASIDE * scene.grid.cell_size } },
    { label: "Move the speaker aside", params: { speaker_x: CELLS_ASIDE * scene.grid.cell_size } },
  ],
  damageIn: ({ scene, params }) => [
    ...commonDamage(params),
    ...(areApart(scene) ? ["lamp and speaker apart"] : []),
  ],
  movables: ({ scene }) => [
    { at: pointOf(scene.lamp), paramsFor: ([x, y]) => ({ lamp_x: x, lamp_y: y }) },
    { at: pointOf(scene.speaker), paramsFor: ([x, y]) => ({ speaker_x: x, speaker_y: y }) },
  ],
  sensorNames: (_, kind) =>
    kind === "sound" ? INPUTS.slice(0, SOUND_INPUTS) : INPUTS.slice(SOUND_INPUTS),
  bounds: ({ scene }) => scene.fields,
  ticksPerPoint: ({ scene }) => Math.round(SECONDS_A_POINT / scene.tick_seconds),
  robot: ({ scene, params }) => ({
    radius: scene.robot_radius,
    stride: 2 * params.robot_speed * scene.tick_seconds,
  }),
  phases: () => [],
  guided: () => false,

  drawScene: (pen, { scene }, layers) => drawFloor(pen, scene, layers),

  drawSensors(pen, { scene, params }, { pose }, layers) {
    const { x, y, heading } = pose;
    if (steeringDamage(params).length > 0) pen.damageRing(pose, scene.robot_radius);
    if (!layers.has("field_of_view")) return;
    const [axis, half] = [heading + scene.view_axis, scene.field_of_view / 2];
    const reach = 2.5 * scene.grid.cell_size;
    const view = new Path2D();
    view.moveTo(x, y);
    view.arc(x, y, reach, axis - half, axis + half);
    const fade = pen.context.createRadialGradient(x, y, 0, x, y, reach);
    fade.addColorStop(0, translucent(pen.colours.ink, 0.3));
    fade.addColorStop(1, translucent(pen.colours.ink, 0));
    pen.fill(view, fade);
  },

  narrate({ params }, fields, driven) {
    const { outcome, time, distance, network } = fields;
    const elapsed = `${Math.round(time)} s`;
    if (outcome === "success")
      return {
        headline: `Found in ${elapsed}`,
        text: "It reached the source. Rewind to see how.",
      };
    if (outcome === "diverged")
      return {
        headline: `Over after ${elapsed}`,
        text: "Its rule diverged, so it could not go on.",
      };
    if (outcome)
      return {
        headline: `Not found after ${elapsed}`,
        text: "Time ran out before it reached the source.",
      };
    const headline = `${elapsed} · ${figure(Number(distance.toFixed(2)))} m from the source`;
    if (driven) return { headline, text: "A client is driving." };
    if ("divergence" in fields) return { headline, text: "Its rule chooses each behaviour." };
    if (!network?.weights) return { headline, text: "Nothing is learning here." };
    const text = params.teacher
      ? "Watch whether its weights grow toward the taught ones, and which sense decides."
      : "With no teacher, the weights only reinforce what the robot already does.";
    return { headline, text };
  },

  Figures,
};
