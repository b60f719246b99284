// Where the editor's maps come from.
import { client, worlds } from "../app/connection";
import { textOf } from "../ui/files";
import { notify } from "../ui/notices";
import type { MazeMap } from "../worlds/maze/map";
import type { Stored } from "./draft";

export const WORLD = "maze";

/** Shows a map once it has come, and asks first if it would replace unsaved work. */
export type Open = (coming: Stored | Promise<Stored | undefined>) => Promise<void>;

export const defaultMap = () => worlds().find(({ name }) => name === WORLD)?.maps[0];

/** A map that the world makes for itself has no walls to edit until a session has made them. */
async function drawable(map: object): Promise<MazeMap> {
  if ("walls" in map) return map as MazeMap;
  const session = await client.create({ world: WORLD, map: { ...map }, temporary: true });
  const { scene } = await session.observe({ fields: ["scene"] }).finally(() => session.delete());
  return scene as unknown as MazeMap;
}

/** An arena's readings cannot be drawn on, so they are stored as they are. */
export async function fromFile(file: File): Promise<Stored | undefined> {
  const name = file.name.replace(/\.[^.]*$/, "");
  const { world, map } = await client.call("map.convert", { map: await textOf(file) });
  if (world === WORLD) return { sheet: { name, map: await drawable(map) }, saved: false };
  await client.call("map.put", { name, map });
  notify(`Stored ${name} as a map of the ${world}. Choose it for a new session.`);
  return undefined;
}

export async function fromStore(stored: string): Promise<Stored> {
  const { map, builtin, world } = await client.call("map.get", { name: stored });
  if (world !== WORLD)
    throw new Error(`The map ${stored} is of the ${world}, and only a maze can be drawn.`);
  const name = builtin ? `my-${stored}` : (stored.split("/").pop() ?? "");
  return { sheet: { name, map: await drawable(map) }, saved: true };
}
