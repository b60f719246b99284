// What is drawn over a session's scene: the trail, which changes slowly, and the robot.
import type { Pose } from "hebbd";
import { type Colour, translucent } from "../canvas/palette";
import type { Pen } from "../canvas/pen";
import type { Playback } from "../playback/playback";
import { between, type Moment } from "../playback/rows";
import { trailPath } from "../worlds/trail";
import type { Layers } from "../worlds/world";

/**
 * The autopilot goes the same way every lap, so only this many points of its trail are worth
 * drawing.
 */
const GUIDED_POINTS = 450;
const TAIL_POINTS = 90;
const TAIL_PIECES = 6;

function trailUpTo({ trail }: Playback, moment: Moment, ticks: number): Moment[] {
  const from = moment.tick - Math.min(ticks, moment.episode_tick ?? Infinity);
  return between(trail.rows, from, moment.tick);
}

export function drawTrail(
  pen: Pen,
  playback: Playback,
  moment: Moment,
  layers: Layers,
  colour: Colour,
): void {
  const { world, setting } = playback;
  if (!layers.has("trail")) return;
  const rows = trailUpTo(playback, moment, Infinity);
  const { stride } = world.robot(setting.value);
  const guided = rows.filter((row) => world.guided(row)).slice(-GUIDED_POINTS);
  pen.stroke(trailPath(guided, stride), translucent(pen.colours.faint, 0.55), 1);
  const own = rows.filter((row) => !world.guided(row));
  pen.stroke(trailPath(own, stride), translucent(pen.colours[colour], 0.7), 1.5);
}

export function drawRobot(pen: Pen, playback: Playback, layers: Layers, colour: Colour): void {
  const { world, setting, ticksPerPoint } = playback;
  const moment = playback.shown.value as Moment & { pose: Pose };
  const { radius, stride } = world.robot(setting.value);
  if (layers.has("trail")) {
    const tail = [...trailUpTo(playback, moment, TAIL_POINTS * ticksPerPoint), moment];
    const ink = pen.colours[world.guided(moment) ? "muted" : colour];
    pen.context.lineCap = "butt";
    // Each piece is bolder than the last, so the tail fades.
    for (let piece = 0; piece < TAIL_PIECES; piece++) {
      const [from, to] = [piece / TAIL_PIECES, (piece + 1) / TAIL_PIECES];
      const rows = tail.slice(Math.floor(from * tail.length), Math.floor(to * tail.length) + 1);
      pen.stroke(trailPath(rows, stride), translucent(ink, 0.15 + 0.7 * to), 1.25 + 1.5 * to);
    }
    pen.context.lineCap = "round";
  }
  world.drawSensors(pen, setting.value, moment, layers);
  pen.robot(moment.pose, radius, pen.colours[colour]);
}
