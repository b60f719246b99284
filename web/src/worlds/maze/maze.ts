import { translucent } from "../../canvas/palette";
import { plural } from "../../ui/format";
import type { World } from "../world";
import type { MazeFields, MazeParams } from "./fields";
import { Figures } from "./figures";
import { junctionBefore } from "./junction";
import { drawMap, type MazeMap, mapBounds } from "./map";
import { drawRays, drawSectors } from "./sensors";
import { verdictOf } from "./verdict";

export const maze: World<MazeMap, MazeParams, MazeFields> = {
  invitation: {
    title: "Learn a track by watching",
    text: "An autopilot drives while the robot learns two things at once: features that tell one stretch of track from another, and how to steer by them. Then it is let go. Watch the two forks: will it keep to the short way?",
    paper:
      "Pugh, Soltoggio and Stanley, “Real-time Hebbian Learning from Autoencoder Features for Control Tasks”",
  },
  drafting: {
    // The paper's learner needs a route that weaves; this one learns from a plain one too.
    controllerFor: ({ autopilot = [] }) => (autopilot.length > 1 ? "raahn_trace" : "client"),
    standIn({ crumbs = [], params }) {
      if (crumbs.length > 0 || typeof params?.crumb_seed === "number") return undefined;
      return {
        params: { crumb_seed: 0 },
        note: "This map has no crumbs, so some are scattered on it.",
      };
    },
  },
  layers: { crumbs: true, gates: true, autopilot: false, rangefinders: true, crumb_sensors: true },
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
  mishaps: ["crash", "detour"],
  traces: [
    { label: "Modulation", field: "modulation", colour: "blue", range: [-1, 1] },
    { label: "Reconstruction error", field: "reconstruction_error", colour: "orange" },
  ],
  trailFields: ["phase"],
  driving: {
    keys: {
      ArrowLeft: { action: 1, does: "Turn left" },
      ArrowRight: { action: -1, does: "Turn right" },
      ArrowUp: { action: 0, does: "Go straight" },
    },
    rest: 0,
  },

  bounds: ({ scene }) => mapBounds(scene),
  grain: () => 6,
  robot: ({ params }) => ({ radius: params.robot_radius, stride: params.robot_speed }),
  phases: ({ params }) => [
    { name: "training", ticks: params.train_ticks },
    { name: "evaluation", ticks: params.eval_ticks },
  ],
  guided: ({ phase }) => phase === "training",
  onset: (setting, event, rows) => (event === "detour" ? junctionBefore(setting, rows) : undefined),

  drawScene: (pen, { scene }, layers) => drawMap(pen, scene, layers),

  drawSensors(pen, { scene, params }, { pose, sensors }, layers) {
    const { orange } = pen.colours;
    if (layers.has("crumb_sensors") && scene.crumbs?.length) {
      const fill = (value: number) => (value > 0 ? translucent(orange, 0.6 * value) : undefined);
      drawSectors(pen, pose, sensors.crumbs, params, { fill, edge: translucent(orange, 0.3) });
    }
    if (layers.has("rangefinders")) drawRays(pen, pose, sensors.ranges, params);
  },

  narrate({ scene, params }, fields, driven) {
    const { phase, outcome, laps, detours, reconstruction, network, coached } = fields;
    const score = scene.goal
      ? "Looking for the goal"
      : `${plural(laps, "lap")}, ${plural(detours, "detour")}`;
    if (outcome) return { headline: scene.goal ? "Over" : score, text: verdictOf(fields, params) };
    if (phase === "training" && coached) {
      return {
        headline: "Being coached",
        text: "The robot drives, and a teacher steers whenever it strays from the short way.",
      };
    }
    if (phase === "training") {
      const lessons = [
        network?.ray_weights && "Turns that clear the wall ahead are reinforced.",
        reconstruction &&
          "Watch the features take shape, and the rebuilt crumbs draw nearer to the real ones.",
      ];
      return { headline: "The autopilot is driving", text: lessons.filter(Boolean).join(" ") };
    }
    if (driven) return { headline: score, text: "A client has the wheel." };
    const text =
      fields.ray_reconstruction === undefined
        ? "The robot steers by its own weights, with no help. Watch what it does at each fork."
        : "It learns as it drives. Turns that bring it along the wall ahead are reinforced.";
    return { headline: `On its own · ${score}`, text };
  },

  Figures,
};
