// The ready-made sessions on the first screen. #start=NAME starts one.
import type { Spec } from "../session/launch";

export interface Demo {
  name: string;
  title: string;
  text: string;
  paper?: string;
  /** The words on its button. */
  action: string;
  spec: Spec;
  /** As a multiple of the usual pace. */
  speed?: number;
  /** The tick that its picture shows. */
  pictured?: number;
}

const DAMAGE_TICK = 3000;

export const DEMOS: Demo[] = [
  {
    name: "maze",
    title: "Learn a track by watching",
    text: "An autopilot drives while the robot learns, and then the robot drives alone. Will it stay on the short route?",
    paper:
      "Pugh, Soltoggio and Stanley, “Real-time Hebbian Learning from Autoencoder Features for Control Tasks”",
    action: "Start the maze",
    spec: { world: "maze" },
  },
  {
    name: "arena",
    title: "Find a source by light and sound",
    text: "A robot hears a speaker from anywhere, sees a lamp only when facing it, and learns which to trust.",
    paper: "Hubert, Matsuda and Ikegami, “Hebbian Learning in a Multimodal Environment”",
    action: "Start the arena",
    // Some start cells touch the goal, and from those the episode is over before it can be seen.
    spec: { world: "arena", params: { start_row: 3, start_column: 3 } },
    speed: 0.25,
  },
  {
    name: "recovery",
    title: "Recover from damage",
    text: "One neuron learns to drive by bumping into walls, and learns again when its steering is inverted. Watch its reward fall and come back.",
    action: "Damage a robot",
    // A detour earns no reward, and would look like damage. At its usual plasticity, the neuron
    // recovers too soon for the timeline to show it.
    spec: {
      world: "maze",
      name: "Steering inverted at tick 3,000",
      controller: "library.recovery",
      map: "generated",
      params: { track_detours: 0, crumb_slices: 0, plasticity: 0.1 },
      schedule: [{ tick: DAMAGE_TICK, params: { action_gain: -1 } }],
    },
    speed: 2,
    pictured: DAMAGE_TICK,
  },
  {
    name: "hard-maze",
    title: "Drive the hard maze",
    text: "Driving straight at the goal leads into a dead end, which traps most robots. Find the way around it with the arrow keys.",
    paper: "Lehman and Stanley, “Abandoning Objectives”",
    action: "Drive it yourself",
    // The benchmark's 400 ticks are too few for a person.
    spec: {
      world: "maze",
      name: "The hard maze",
      controller: "client",
      map: "hard-maze",
      params: { eval_ticks: 10_000 },
    },
  },
];
