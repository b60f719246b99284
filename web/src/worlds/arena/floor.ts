import { contours } from "d3-contour";
import type { Point } from "../../canvas/geometry";
import { channels, translucent } from "../../canvas/palette";
import { circles, type Pen, roundedLoop, segments } from "../../canvas/pen";
import { memoised } from "../memoised";
import { pointOf } from "../trail";
import type { Layers } from "../world";
import type { ArenaScene } from "./fields";
import { gridLines } from "./grid";

type Fields = ArenaScene["fields"];

const SOUND_LEVELS = 12;
/** A ring with no more corners than this is a speck. */
const SPECK_CORNERS = 14;

/** Each value's place between the least and the greatest, from 0 to 1. */
function shares(values: number[]): number[] {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  return values.map((value) => (value - low) / (high - low || 1));
}

/** Lines of equal loudness, evenly spaced in decibels, the quietest first. */
const soundLines = memoised(({ sound, columns, rows, left, right, bottom, top }: Fields) => {
  const levels = shares(sound.flat().map((value) => Math.log(Math.max(value, 1e-6))));
  const thresholds = Array.from({ length: SOUND_LEVELS }, (_, at) => (at + 0.5) / SOUND_LEVELS);
  const place = ([column = 0, row = 0]: number[]) =>
    [
      left + ((column - 0.5) * (right - left)) / (columns - 1),
      bottom + ((row - 0.5) * (top - bottom)) / (rows - 1),
    ] as const;
  return contours()
    .size([columns, rows])
    .thresholds(thresholds)(levels)
    .map(({ coordinates }) =>
      coordinates
        .flat()
        .filter((ring) => ring.length > SPECK_CORNERS)
        .reduce((path, ring) => roundedLoop(ring.map(place), path), new Path2D()),
    );
});

const lightLevels = memoised(({ light }: Fields) => shares(light.flat()));

function drawLight(pen: Pen, fields: Fields): void {
  const { columns, rows, left, right, bottom, top } = fields;
  const [image, rgb] = [new ImageData(columns, rows), channels(pen.colours.orange)];
  for (const [at, share] of lightLevels(fields).entries()) {
    image.data.set(rgb, 4 * at);
    image.data[4 * at + 3] = 175 * share ** 1.15;
  }
  const picture = new OffscreenCanvas(columns, rows);
  picture.getContext("2d")?.putImageData(image, 0, 0);
  // From the middle of the first sample to the middle of the last.
  pen.context.drawImage(
    picture,
    0.5,
    0.5,
    columns - 1,
    rows - 1,
    left,
    bottom,
    right - left,
    top - bottom,
  );
}

function drawFields(pen: Pen, fields: Fields, layers: Layers): void {
  const floor = new Path2D();
  floor.roundRect(
    fields.left,
    fields.bottom,
    fields.right - fields.left,
    fields.top - fields.bottom,
    (pen.small ? 4 : 10) * pen.pixel,
  );
  pen.fill(floor, pen.colours.floor);
  pen.context.save();
  pen.context.clip(floor);
  if (layers.has("light")) drawLight(pen, fields);
  for (const [level, line] of layers.has("sound") ? soundLines(fields).entries() : []) {
    pen.stroke(
      line,
      translucent(pen.colours.sky, 0.3 + (0.5 * level) / SOUND_LEVELS),
      pen.small ? 0.4 : 1,
    );
  }
  pen.context.restore();
}

export function drawFloor(pen: Pen, scene: ArenaScene, layers: Layers): void {
  drawFields(pen, scene.fields, layers);
  if (layers.has("start_grid"))
    pen.stroke(
      segments(gridLines(scene.grid)),
      translucent(pen.colours.wall, pen.small ? 0.1 : 0.16),
    );
  const [lamp, speaker] = [pointOf(scene.lamp), pointOf(scene.speaker)];
  const sources: Record<string, Point> = areApart(scene)
    ? { lamp, speaker }
    : { "lamp and speaker": lamp };
  for (const [name, [x, y]] of Object.entries(sources)) {
    const goal = circles([[x, y]], scene.goal_radius);
    pen.stroke(goal, pen.colours.wall, 1, pen.small ? [2, 2] : [4, 5]);
    if (!pen.small) pen.label(name, [x, y + scene.goal_radius + 10 * pen.pixel], pen.colours.ink);
  }
  // The speaker is a ring round the lamp, for as long as they are together.
  const size = (pen.small ? 2 : 5) * pen.pixel;
  const ring = circles([speaker], 1.7 * size);
  pen.fill(ring, pen.colours.floor);
  pen.stroke(ring, pen.colours.blue, pen.small ? 1 : 2.5);
  pen.fill(circles([lamp], size), pen.colours.orange);
  pen.stroke(circles([lamp], size), pen.colours.wall);
}

export const areApart = ({ lamp, speaker }: ArenaScene) =>
  lamp.x !== speaker.x || lamp.y !== speaker.y;
