// An array of any shape, laid out in rows and columns for drawing.
import type { RuleInfo } from "hebbd";
import type { Playback } from "../playback/playback";

export type Attribute = RuleInfo["state"][number];

/** The sensors of one kind, as a stretch of an axis. */
export interface SensorGroup {
  name: string;
  first: number;
  count: number;
}

export interface Axis {
  size: number;
  /** Empty unless the axis is one of sensors. */
  groups: SensorGroup[];
  /** A name for each sensor. */
  names: string[];
}

export interface ArrayLayout {
  attribute: Attribute;
  columns: Axis;
  rows: Axis;
  /** Where a cell is in the array, with an index for each of the array's own axes. */
  indexOf(row: number, column: number): number[];
}

export const sizeOf = (shape: number[]) => shape.reduce((a, b) => a * b, 1);

export const pythonName = (name: string, index: number[]) =>
  index.length > 0 ? `${name}[${index.join(", ")}]` : name;

/** A shorter axis is not labelled by sensor, since it could just as well be an axis of actions. */
const LEAST_KIND = 5;

/**
 * An axis is taken to be of sensors if it is as long as the observation, or as one kind of them.
 */
function axisOf({ world, setting, controller }: Playback, size: number): Axis {
  const kinds = controller.rule?.sensors ?? [];
  const kind = kinds.find(({ count }) => count === size && size >= LEAST_KIND);
  const alone = kind ? [{ ...kind, first: 0 }] : [];
  const groups = size === controller.observation_space.size ? kinds : alone;
  const names = groups.flatMap(({ name, count }) => {
    const own = world.sensorNames?.(setting.peek(), name);
    return Array.from({ length: count }, (_, index) => `${name}: ${own?.[index] ?? index}`);
  });
  return { size, groups, names };
}

/** The axis of sensors, or else the longest, runs across. All the others make up the rows. */
export function layoutOf(playback: Playback, attribute: Attribute): ArrayLayout {
  const { shape } = attribute;
  const axes = shape.map((size) => axisOf(playback, size));
  const ofSensors = axes.findIndex(({ groups }) => groups.length > 0);
  const across = ofSensors >= 0 ? ofSensors : shape.lastIndexOf(Math.max(...shape));
  const down = shape.filter((_, axis) => axis !== across);
  const others = axes.filter(({ size }, axis) => axis !== across && size > 1);
  const plain = (size: number): Axis => ({ size, groups: [], names: [] });
  return {
    attribute,
    columns: axes[across] ?? plain(1),
    rows: others.length === 1 ? (others[0] as Axis) : plain(sizeOf(down)),
    indexOf(row, column) {
      const index = down.map((size, axis) => Math.floor(row / sizeOf(down.slice(axis + 1))) % size);
      return across < 0 ? [] : [...index.slice(0, across), column, ...index.slice(across)];
    },
  };
}

/** The numbers of nested lists, row after row of the layout. One that is not finite is NaN. */
export function cellsOf(layout: ArrayLayout, nested: unknown): Float32Array {
  const { rows, columns, attribute } = layout;
  const flat = [nested].flat(attribute.shape.length) as (number | null)[];
  const strides = attribute.shape.map((_, axis) => sizeOf(attribute.shape.slice(axis + 1)));
  const offsetOf = (row: number, column: number) =>
    layout.indexOf(row, column).reduce((sum, at, axis) => sum + at * (strides[axis] ?? 0), 0);
  const [cells, step] = [new Float32Array(rows.size * columns.size), offsetOf(0, 1)];
  // Before a fork, the attribute may have been missing, or of another shape.
  if (flat.length !== cells.length) return cells.fill(Number.NaN);
  for (let row = 0; row < rows.size; row++) {
    const first = offsetOf(row, 0);
    for (let column = 0; column < columns.size; column++)
      cells[row * columns.size + column] = flat[first + column * step] ?? Number.NaN;
  }
  return cells;
}
