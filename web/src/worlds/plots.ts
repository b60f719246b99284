// The table of worlds for an experiment's figures.
import { arenaPlot } from "./arena/plot";
import { mazePlot } from "./maze/plot";
import type { WorldPlot } from "./plot";

const PLOTS: Record<string, WorldPlot> = { maze: mazePlot, arena: arenaPlot };

export function plotOf(world: string): WorldPlot {
  const plot = PLOTS[world];
  if (!plot) throw new Error(`There are no figures for the world ${world}.`);
  return plot;
}
