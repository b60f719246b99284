// What an experiment's figures need to know of a world. It is apart from `World` because
// report.html has the figures, and none of the page.
import type { Bounds } from "../canvas/geometry";

/** A scene, as the few shapes that a figure draws. */
export interface Outline {
  /** Each line is x1, y1, x2 and y2. A figure shows all of these lines. */
  walls: readonly (readonly number[])[];
  grid: readonly (readonly number[])[];
  dots: readonly (readonly number[])[];
  goal?: { x: number; y: number; radius: number };
}

/** A quantity that has a value at each place. */
export interface Raster {
  name: string;
  bounds: Bounds;
  /** The rows run from the bottom up. */
  rows: number[][];
}

export interface WorldPlot<Scene = unknown> {
  /** What the times of a curve count. */
  timeUnit: string;
  lengthUnit?: string;
  /** The space on each side of a scene, as a share of its size. Robots may go there too. */
  margin: number;
  outline(scene: Scene): Outline;
  rasters?(scene: Scene): Raster[];
}
