import { translucent } from "../../canvas/palette";
import { figure } from "../../ui/format";
import type { World } from "../world";
import type { ArenaFields, ArenaParams, ArenaScene } from "./fields";
import { Figures } from "./figures";
import { drawFloor } from "./floor";

const SECONDS_A_POINT = 0.1;

export const arena: World<ArenaScene, ArenaParams, ArenaFields> = {
  invitation: {
    title: "Find a source by light and sound",
    text: "A small robot can hear a speaker from anywhere, but sees the lamp beside it only when facing it. A teacher hints and never steers. Watch its weights grow toward the taught ones, and see which sense ends up deciding.",
    paper: "Hubert, Matsuda and Ikegami, “Hebbian Learning in a Multimodal Environment”",
    // Some start cells touch the goal, and from those the episode is over before it can be seen.
    params: { start_row: 3, start_column: 3 },
    speed: 0.25,
  },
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
  mishaps: [],
  traces: [
    { label: "Sound", field: "sensors", part: "sound", colour: "blue" },
    { label: "Light", field: "sensors", part: "light", colour: "orange" },
  ],
  trailFields: [],
  driving: {
    keys: {
      ArrowLeft: { action: 2, does: "Veer left" },
      ArrowRight: { action: 3, does: "Reverse, turning right" },
      ArrowUp: { action: 0, does: "Go on" },
      ArrowDown: { action: 1, does: "Turn back" },
    },
    rest: 0,
  },

  bounds: ({ scene }) => scene.fields,
  grain: ({ scene }) => Math.round(SECONDS_A_POINT / scene.tick_seconds),
  robot: ({ scene, params }) => ({
    radius: scene.robot_radius,
    stride: 2 * params.robot_speed * scene.tick_seconds,
  }),
  phases: () => [],
  guided: () => false,

  drawScene: (pen, { scene }, layers) => drawFloor(pen, scene, layers),

  drawSensors(pen, { scene }, { pose: { x, y, heading } }, layers) {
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

  narrate({ params }, { outcome, time, distance, network }, driven) {
    const elapsed = `${Math.round(time)} s`;
    if (outcome === "success")
      return {
        headline: `Found in ${elapsed}`,
        text: "It reached the source. Rewind to see how.",
      };
    if (outcome)
      return {
        headline: `Lost after ${elapsed}`,
        text: "Time ran out before it reached the source.",
      };
    const headline = `${elapsed} · ${figure(Number(distance.toFixed(2)))} m from the source`;
    if (driven) return { headline, text: "A client has the wheel." };
    if (!network?.weights) return { headline, text: "Nothing is learning here." };
    const text = params.teacher
      ? "Watch whether its weights grow toward the taught ones, and which sense decides."
      : "With no teacher, the weights only reinforce what the robot already does.";
    return { headline, text };
  },

  Figures,
};
