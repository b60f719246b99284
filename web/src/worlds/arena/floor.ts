import { channels, translucent } from "../../canvas/palette";
import { circles, type Pen, polyline } from "../../canvas/pen";
import { pointOf } from "../trail";
import type { Layers } from "../world";
import type { ArenaScene } from "./fields";

/** Pixels of the picture to a sample of the field. */
const DETAIL = 6;
const BANDS = 14;

const pictures = new WeakMap<number[][], { colour: string; canvas: OffscreenCanvas }>();

/** A field on a log scale, fading out at its edges. `banded` shows its contours, as a map does. */
function picture(
  samples: number[][],
  colour: string,
  banded: boolean,
  detail: number,
): OffscreenCanvas {
  const logs = samples.map((row) => row.map((value) => Math.log(Math.max(value, 1e-6))));
  const [low, high] = [Math.min(...logs.flat()), Math.max(...logs.flat())];
  const [rows, columns] = [logs.length - 1, (logs[0]?.length ?? 1) - 1];
  const image = new ImageData(columns * detail, rows * detail);
  const rgb = channels(colour);
  for (let y = 0; y < image.height; y++) {
    for (let x = 0; x < image.width; x++) {
      const share = (between(logs, y / detail, x / detail) - low) / (high - low || 1);
      const edge = Math.min(
        x / image.width,
        1 - x / image.width,
        y / image.height,
        1 - y / image.height,
      );
      const level = banded ? (0.6 * Math.floor(share * BANDS)) / BANDS : 0.9 * share ** 0.75;
      const at = 4 * (y * image.width + x);
      image.data.set(rgb, at);
      image.data[at + 3] = 255 * level * Math.min(1, edge * 8);
    }
  }
  const canvas = new OffscreenCanvas(image.width, image.height);
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

function between(grid: number[][], y: number, x: number): number {
  const [row, column] = [Math.floor(y), Math.floor(x)];
  const along = (values: number[] = []) =>
    (values[column] ?? 0) * (column + 1 - x) + (values[column + 1] ?? 0) * (x - column);
  return along(grid[row]) * (row + 1 - y) + along(grid[row + 1]) * (y - row);
}

function drawField(pen: Pen, { fields }: ArenaScene, sense: "light" | "sound"): void {
  const colour = pen.colours[sense === "light" ? "orange" : "sky"];
  let known = pictures.get(fields[sense]);
  if (known?.colour !== colour) {
    known = {
      colour,
      canvas: picture(fields[sense], colour, sense === "sound", pen.small ? 1 : DETAIL),
    };
    pictures.set(fields[sense], known);
  }
  const { left, bottom, right, top } = fields;
  pen.context.drawImage(known.canvas, left, bottom, right - left, top - bottom);
}

function drawGrid(pen: Pen, { left, top, cell_size, columns, rows }: ArenaScene["grid"]): void {
  const lines = new Path2D();
  const [right, bottom] = [left + columns * cell_size, top - rows * cell_size];
  for (let column = 0; column <= columns; column++) {
    const x = left + column * cell_size;
    polyline(
      [
        [x, top],
        [x, bottom],
      ],
      lines,
    );
  }
  for (let row = 0; row <= rows; row++) {
    const y = top - row * cell_size;
    polyline(
      [
        [left, y],
        [right, y],
      ],
      lines,
    );
  }
  pen.stroke(lines, translucent(pen.colours.wall, pen.small ? 0.1 : 0.16));
}

export function drawFloor(pen: Pen, scene: ArenaScene, layers: Layers): void {
  for (const sense of ["sound", "light"] as const)
    if (layers.has(sense)) drawField(pen, scene, sense);
  if (layers.has("start_grid")) drawGrid(pen, scene.grid);
  const source = pointOf(scene.source);
  pen.stroke(
    circles([source], scene.goal_radius),
    pen.colours.wall,
    1,
    pen.small ? [2, 2] : [4, 5],
  );
  const lamp = circles([source], (pen.small ? 2.5 : 6) * pen.pixel);
  pen.fill(lamp, pen.colours.floor);
  pen.stroke(lamp, pen.colours.wall, 1.5);
  if (!pen.small)
    pen.label("lamp and speaker", [source[0], source[1] + 17 * pen.pixel], pen.colours.ink);
}
