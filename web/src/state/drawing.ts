// One row of numbers is drawn as bars, and several as a heat map.
import { type Surface, write } from "../canvas/canvas";
import { clamp, type Point, roundStep } from "../canvas/geometry";
import { channels, diverging } from "../canvas/palette";
import { figure } from "../ui/format";
import type { Size } from "../ui/use-size";
import type { ArrayLayout, Axis } from "./layout";

export interface Cell {
  row: number;
  column: number;
}

const [LEFT, TOP, LABEL_HEIGHT, KEY_WIDTH] = [44, 7, 18, 52];
const WIDEST_COLUMN = 44;

const isBars = ({ rows }: ArrayLayout) => rows.size === 1;

export const heightOf = (layout: ArrayLayout) =>
  TOP + LABEL_HEIGHT + (isBars(layout) ? 66 : clamp(14 * layout.rows.size, 44, 160));

function frameOf(layout: ArrayLayout, { width, height }: Size) {
  const room = width - LEFT - (isBars(layout) ? 2 : KEY_WIDTH);
  const [wide, high] = [
    Math.min(room, WIDEST_COLUMN * layout.columns.size),
    height - TOP - LABEL_HEIGHT,
  ];
  return { wide, high, pitch: wide / layout.columns.size, rowPitch: high / layout.rows.size };
}

export function cellAt(layout: ArrayLayout, size: Size, [x, y]: Point): Cell {
  const { pitch, rowPitch } = frameOf(layout, size);
  return {
    row: clamp(Math.floor((y - TOP) / rowPitch), 0, layout.rows.size - 1),
    column: clamp(Math.floor((x - LEFT) / pitch), 0, layout.columns.size - 1),
  };
}

/** A round number that no value passes, so that the scale does not flicker. */
function limitOf(cells: Float32Array): number {
  let largest = 0;
  for (const value of cells) if (Math.abs(value) > largest) largest = Math.abs(value);
  return largest > 0 ? roundStep(largest) : 1;
}

const short = (value: number) =>
  Math.abs(value) >= 1e4 || (value !== 0 && Math.abs(value) < 1e-3)
    ? value.toExponential(0).replace("+", "").replaceAll("-", "−")
    : figure(value);

export function drawArray(
  surface: Surface,
  layout: ArrayLayout,
  cells: Float32Array,
  chosen?: Cell,
): void {
  const { context, colours } = surface;
  const { pitch, rowPitch } = frameOf(layout, surface);
  if (isBars(layout)) drawBars(surface, layout, cells);
  else drawHeatMap(surface, layout, cells);
  labelColumns(surface, layout);
  if (!chosen) return;
  context.strokeStyle = colours.ink;
  context.lineWidth = 1.5;
  context.strokeRect(LEFT + chosen.column * pitch, TOP + chosen.row * rowPitch, pitch, rowPitch);
}

function drawBars(surface: Surface, layout: ArrayLayout, cells: Float32Array): void {
  const { context, colours } = surface;
  const { wide, high, pitch } = frameOf(layout, surface);
  const limit = limitOf(cells);
  const isSigned = cells.some((value) => value < 0);
  const [zero, unit] = isSigned ? [TOP + high / 2, high / 2 / limit] : [TOP + high, high / limit];
  for (const level of isSigned ? [-limit, 0, limit] : [0, limit]) {
    context.fillStyle = level ? colours.line : colours.faint;
    context.fillRect(LEFT, Math.round(zero - level * unit), wide, 1);
    write(surface, short(level), [LEFT - 6, zero - level * unit], colours.muted, "right");
  }
  for (const [column, value] of cells.entries()) {
    context.fillStyle = value < 0 ? colours.blue : colours.orange;
    context.fillRect(LEFT + (column + 0.12) * pitch, zero, 0.76 * pitch, -value * unit);
  }
}

function drawHeatMap(surface: Surface, layout: ArrayLayout, cells: Float32Array): void {
  const { context, colours } = surface;
  const { wide, high } = frameOf(layout, surface);
  const limit = limitOf(cells);
  const image = new ImageData(layout.columns.size, layout.rows.size);
  const [below, above] = [channels(colours.blue), channels(colours.orange)];
  for (const [at, value] of cells.entries()) {
    image.data.set(value < 0 ? below : above, 4 * at);
    image.data[4 * at + 3] = (255 * Math.abs(value)) / limit;
  }
  const picture = new OffscreenCanvas(image.width, image.height);
  picture.getContext("2d")?.putImageData(image, 0, 0);
  context.fillStyle = colours.sunken;
  context.fillRect(LEFT, TOP, wide, high);
  context.imageSmoothingEnabled = image.width > wide || image.height > high;
  context.drawImage(picture, LEFT, TOP, wide, high);

  const keyLeft = LEFT + wide + 8;
  context.fillRect(keyLeft, TOP, 7, high);
  for (let y = 0; y < high; y++) {
    context.fillStyle = diverging(colours, 1 - (2 * y) / (high - 1));
    context.fillRect(keyLeft, TOP + y, 7, 1);
  }
  for (const level of [-1, 0, 1]) {
    const y = TOP + ((1 - level) / 2) * (high - 8) + 4;
    write(surface, short(level * limit), [keyLeft + 11, y], colours.muted, "left");
  }
  for (const { text, middle } of labelsOf(layout.rows))
    write(surface, text, [LEFT - 6, TOP + middle * high], colours.muted, "right");
}

/** Each kind of sensor, or else the first and last index. Places are shares of the axis. */
function labelsOf({ size, groups }: Axis): { text: string; middle: number }[] {
  if (groups.length > 0)
    return groups.map(({ name, first, count }) => ({
      text: name,
      middle: (first + count / 2) / size,
    }));
  return [...new Set([0, size - 1])].map((at) => ({ text: String(at), middle: (at + 0.5) / size }));
}

function labelColumns(surface: Surface, layout: ArrayLayout): void {
  const { context, colours } = surface;
  const { wide, high, pitch } = frameOf(layout, surface);
  context.fillStyle = colours.faint;
  for (const { first, count } of layout.columns.groups)
    context.fillRect(LEFT + first * pitch + 1, TOP + high + 3, count * pitch - 2, 1);
  for (const { text, middle } of labelsOf(layout.columns))
    write(surface, text, [LEFT + middle * wide, TOP + high + 12], colours.muted);
}
