// How the page draws a world, and what it says about it. All else comes from `server.info`.

import type { Params, Pose } from "hebbd";
import type { ComponentChildren } from "preact";
import type { Bounds, Point } from "../canvas/geometry";
import type { Colour } from "../canvas/palette";
import type { Pen } from "../canvas/pen";
import type { MarkStyle } from "../playback/lane";
import type { Playback } from "../playback/playback";
import type { Moment } from "../playback/rows";
import type { MazeMap } from "./maze/map";

/** What stays the same from tick to tick. */
export interface Setting<Scene = unknown, Values = Params> {
  scene: Scene;
  params: Values;
}

/** The names of the layers that are on. */
export type Layers = ReadonlySet<string>;

export interface Trace {
  label: string;
  field: string;
  /** A member of the field, if that is an object. */
  part?: string;
  colour: Colour;
  range?: [number, number];
  /** It is drawn as the mean of this many samples up to each one, less the highest and lowest. */
  smoothing?: number;
  /** With this, a value below zero is drawn upward too, and is told apart by its colour. */
  negative?: { label: string; colour: Colour };
}

/** A key that drives a `client` session. */
export interface DrivingKey {
  action: number[];
  does: string;
}

export interface Driving {
  keys: Record<string, DrivingKey>;
  /** Whether the actions of keys that are held together add up. Otherwise the last key wins. */
  adds: boolean;
}

/** Damage that one click does. */
export interface DamagePreset {
  label: string;
  params: Params;
}

/** Something in the scene that can be dragged. */
export interface Movable {
  at: Point;
  /** The parameters that put it somewhere else. */
  paramsFor(to: Point): Params;
}

/** How the editor treats a world whose maps are walls that can be drawn. */
export interface Drafting {
  /** The controller that is likeliest to do well on this map. */
  controllerFor(map: MazeMap): string;
  /** Parameters that supply what a learner needs and this map lacks, and a note for the user. */
  fillGaps(map: MazeMap): { params: Params; note: string } | undefined;
}

export interface World<Scene = unknown, Values = Params, Fields = Moment> {
  /** Without this, the editor stores the world's maps as they come. */
  drafting?: Drafting;
  /** By name, whether each is on at first. The trail is one in every world. */
  layers: Record<string, boolean>;
  /** A field whose value colours the timeline. */
  band: { field: string; label: string; values: Record<string, { label: string; colour: Colour }> };
  marks: Record<string, MarkStyle>;
  /** The events that mean that something went wrong, the worst first. */
  failureEvents: string[];
  traces: Trace[];
  /** Fields that `guided` reads. */
  trailFields: string[];
  /** Whether nearly every tick earns some reward, so that a trace of it is worth drawing. */
  hasSteadyReward: boolean;
  /** Whether a reward below zero means only that the robot laps the other way. */
  lapsEitherWay?(setting: Setting<Scene, Params>): boolean;
  /** The parameters that do damage, with the values at which they do none. */
  undamaged: Params;
  /** The measures on which two controllers are compared, besides their outcomes. */
  scores: string[];
  /** The fields that a sweep offers to record over time. */
  curves: string[];

  driving(setting: Setting<Scene, Values>): Driving;
  damagePresets(setting: Setting<Scene, Values>): DamagePreset[];
  /** The damage that the robot has, each kind in a few words. */
  damageIn(setting: Setting<Scene, Values>): string[];
  movables?(setting: Setting<Scene, Values>): Movable[];
  /** A name for each sensor of one kind. Without this, or with no answer, they are numbered. */
  sensorNames?(setting: Setting<Scene, Values>, kind: string): string[] | undefined;
  bounds(setting: Setting<Scene, Values>): Bounds;
  /** Ticks from one point of a trail to the next. */
  ticksPerPoint(setting: Setting<Scene, Values>): number;
  /** `stride` is about how far it can go in one tick. */
  robot(setting: Setting<Scene, Values>): { radius: number; stride: number };
  /** An episode's phases, if their lengths are known beforehand. The names are `band`'s values. */
  phases(setting: Setting<Scene, Values>): { name: string; ticks: number }[];
  /** Whether something other than the learner was driving, which greys the trail. */
  guided(row: Fields): boolean;
  /**
   * The tick at which a failure began, if that is before its event. `rows` are the trail that leads
   * up to the event.
   */
  onset?(setting: Setting<Scene, Values>, event: string, rows: Moment[]): number | undefined;

  drawScene(pen: Pen, setting: Setting<Scene, Values>, layers: Layers): void;
  drawSensors(
    pen: Pen,
    setting: Setting<Scene, Values>,
    moment: Fields & { pose: Pose },
    layers: Layers,
  ): void;
  /** A few words on how it is going, and a sentence or two on what to look for. */
  narrate(
    setting: Setting<Scene, Values>,
    moment: Fields,
    driven: boolean,
  ): { headline: string; text: string };
  /** The figures of the Learning tab. */
  Figures(props: { playback: Playback }): ComponentChildren;
}
