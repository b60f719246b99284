import type { WorldPlot } from "../plot";
import type { MazeMap } from "./map";

export const mazePlot: WorldPlot<MazeMap> = {
  timeUnit: "tick",
  margin: 0.02,
  outline: ({ walls, crumbs = [], goal }) => ({ walls, grid: [], dots: crumbs, goal }),
};
