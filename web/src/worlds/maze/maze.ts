import { translucent } from "../../canvas/palette";
import { plural } from "../../ui/format";
import { steeringDamage } from "../damage";
import type { World } from "../world";
import type { MazeFields, MazeParams, MazeScene } from "./fields";
import { Figures } from "./figures";
import { junctionBefore } from "./junction";
import { drawMap, mapBounds } from "./map";
import { DRIVES, MAZE_DAMAGE_PRESETS, MAZE_UNDAMAGED, mazeDamage, mazeSensorNames } from "./robots";
import { drawBumpers, drawLitSlice, drawRays, drawSectors } from "./sensors";
import { verdictOf } from "./verdict";

export const maze: World<MazeScene, MazeParams, MazeFields> = {
  drafting: {
    // The paper's learner needs a route that weaves; this one learns from a plain one too.
    controllerFor: ({ autopilot = [] }) => (autopilot.length > 1 ? "raahn_trace" : "client"),
    fillGaps({ crumbs = [], params }) {
      if (crumbs.length > 0 || typeof params?.crumb_seed === "number") return undefined;
      return {
        params: { crumb_seed: 0 },
        note: "This map has no crumbs, so some are scattered on it.",
      };
    },
  },
  layers: {
    crumbs: true,
    gates: true,
    autopilot: false,
    rangefinders: true,
    crumb_sensors: true,
    goal_radar: true,
  },
  band: {
    field: "phase",
    label: "Phase",
    values: {
      training: { label: "training", colour: "faint" },
      evaluation: { label: "on its own", colour: "blue" },
    },
  },
  marks: {
    release: { shape: "bar", colour: "ink" },
    lap: { shape: "dot", colour: "green" },
    detour: { shape: "triangle", colour: "purple" },
    crash: { shape: "cross", colour: "vermilion" },
    goal: { shape: "diamond", colour: "green" },
  },
  failureEvents: ["crash", "detour"],
  traces: [
    { label: "Modulation", field: "modulation", colour: "blue", range: [-1, 1] },
    { label: "Reconstruction error", field: "reconstruction_error", colour: "orange" },
  ],
  trailFields: ["phase"],
  hasSteadyReward: true,
  undamaged: MAZE_UNDAMAGED,
  curves: ["reward", "absolute_reward", "laps"],
  scores: ["laps", "survived_ticks", "goal_distance"],

  lapsEitherWay: ({ scene, params }) =>
    params.reward_source === "progress" && !scene.goal && Boolean(scene.autopilot?.length),
  driving: ({ scene }) => DRIVES[scene.robot.drive],
  damagePresets: () => MAZE_DAMAGE_PRESETS,
  damageIn: mazeDamage,
  sensorNames: mazeSensorNames,
  bounds: ({ scene }) => mapBounds(scene),
  ticksPerPoint: () => 6,
  robot: ({ params }) => ({ radius: params.robot_radius, stride: params.robot_speed }),
  phases: ({ params }) => [
    { name: "training", ticks: params.train_ticks },
    { name: "evaluation", ticks: params.eval_ticks },
  ],
  guided: ({ phase }) => phase === "training",
  onset: (setting, event, rows) => (event === "detour" ? junctionBefore(setting, rows) : undefined),

  drawScene: (pen, { scene }, layers) => drawMap(pen, scene, layers),

  drawSensors(pen, { scene, params }, { pose, sensors, ray_damage }, layers) {
    const { orange } = pen.colours;
    if (layers.has("crumb_sensors") && scene.crumbs?.length) {
      const fill = (value: number) => (value > 0 ? translucent(orange, 0.6 * value) : undefined);
      drawSectors(pen, pose, sensors.crumbs, params, { fill, edge: translucent(orange, 0.3) });
    }
    const radius = pen.robotRadius(scene.robot.radius);
    if (layers.has("goal_radar")) drawLitSlice(pen, pose, 3 * radius, sensors.radar ?? []);
    if (layers.has("rangefinders")) drawRays(pen, pose, scene.robot, sensors.ranges, ray_damage);
    drawBumpers(pen, pose, radius, sensors.bumpers ?? []);
    if (steeringDamage(params).length > 0) pen.damageRing(pose, radius);
  },

  narrate({ scene, params }, fields, driven) {
    const { phase, outcome, laps, detours, reconstruction, network, coached } = fields;
    const isTrack = !scene.goal && Boolean(scene.gates || scene.autopilot || laps > 0);
    const task = scene.goal ? "Looking for the goal" : "Exploring";
    const score = isTrack ? `${plural(laps, "lap")}, ${plural(detours, "detour")}` : task;
    if (outcome) return { headline: isTrack ? score : "Over", text: verdictOf(fields, params) };
    if (phase === "training" && coached) {
      return {
        headline: "Being coached",
        text: "The robot drives, and a teacher steers whenever it leaves the short route.",
      };
    }
    if (phase === "training") {
      const lessons = [
        network?.ray_weights && "Turns away from the wall ahead are reinforced.",
        reconstruction &&
          "Watch the features form, and the rebuilt crumbs become more like the real ones.",
      ];
      return { headline: "The autopilot is driving", text: lessons.filter(Boolean).join(" ") };
    }
    if (driven) return { headline: score, text: "A client is driving." };
    if (fields.own_action === null)
      return { headline: `On its own · ${score}`, text: "Its rule is driving." };
    const text =
      fields.ray_reconstruction === undefined
        ? "The robot steers by its own weights, with no help. Watch what it does at each junction."
        : "It learns as it drives. Turns that bring it along the wall ahead are reinforced.";
    return { headline: `On its own · ${score}`, text };
  },

  Figures,
};
