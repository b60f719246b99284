import { arena } from "./arena/arena";
import { maze } from "./maze/maze";
import type { Layers, World } from "./world";

const drawings = new Map(Object.entries({ maze, arena }) as unknown as [string, World][]);

export function worldNamed(name: string): World {
  const world = drawings.get(name);
  if (!world) throw new Error(`This page cannot draw the world ${name}.`);
  return world;
}

export const defaultLayers = ({ layers }: World): Layers =>
  new Set(Object.keys(layers).filter((name) => layers[name]));

/** The worlds whose maps the editor can draw. */
export const draftedWorlds = () => [...drawings.keys()].filter((name) => worldNamed(name).drafting);
