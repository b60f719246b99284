import type { WorldPlot } from "../plot";
import type { ArenaScene } from "./fields";
import { gridLines } from "./grid";

export const arenaPlot: WorldPlot<ArenaScene> = {
  timeUnit: "move",
  lengthUnit: "m",
  margin: 0.18,
  outline: ({ grid, source, goal_radius }) => ({
    walls: [],
    grid: gridLines(grid),
    dots: [],
    goal: { ...source, radius: goal_radius },
  }),
  rasters: ({ fields }) =>
    (["light", "sound"] as const).map((name) => ({ name, bounds: fields, rows: fields[name] })),
};
