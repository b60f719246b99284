// Where the editor's maps come from.

import { worlds } from "../app/catalogue";
import { client, failIfOffline } from "../app/connection";
import { withTemporarySession } from "../session/launch";
import { base64Of, textOf } from "../ui/files";
import { GATE_COLOURS, type MazeMap } from "../worlds/maze/map";
import { draftedWorlds } from "../worlds/worlds";
import { BLANK, type StoredSheet } from "./draft";

/** A map that cannot be drawn on, such as an arena's readings. It is stored as it is. */
export interface Undrawable {
  name: string;
  world: string;
  map: object;
}

/** Shows a map once it has come, and asks first if it would replace unsaved work. */
export type Open = (coming: StoredSheet | Promise<StoredSheet | Undrawable>) => Promise<void>;

export const defaultMap = () => worlds().find(({ name }) => name === BLANK.world)?.maps[0];

/** A map that the world makes for itself has no walls to edit until a session has made them. */
async function drawable(world: string, map: object): Promise<MazeMap> {
  if ("walls" in map) return map as MazeMap;
  const { scene } = await withTemporarySession({ world, map: { ...map } }, (session) =>
    session.observe({ fields: ["scene"] }),
  );
  const { robot: _, ...made } = scene as { robot: unknown }; // the rest of a scene is its map
  return made as MazeMap;
}

const isPoint = (value: unknown, size: number) =>
  Array.isArray(value) && value.length === size && value.every(Number.isFinite);

/**
 * The editor's own JSON, which opens even if the daemon refuses it, so that it can be corrected.
 */
function drawingIn(text: string): MazeMap | undefined {
  try {
    const map: MazeMap = JSON.parse(text);
    const { walls, start, goal, crumbs = [], autopilot = [], gates = [] } = map;
    const checks = [
      isPoint([start.x, start.y, start.heading], 3),
      !goal || isPoint([goal.x, goal.y, goal.radius], 3),
      walls.every((wall) => isPoint(wall, 4)),
      [...crumbs, ...autopilot].every((point) => isPoint(point, 2)),
      gates.every(
        ({ name, kind, line }) =>
          typeof name === "string" && kind in GATE_COLOURS && isPoint(line, 4),
      ),
    ];
    return checks.every(Boolean) ? map : undefined;
  } catch {
    return undefined;
  }
}

type Content = { map: string; picture?: string } | { file: string };

async function converted(content: Content): Promise<{ world: string; map: object }> {
  try {
    return await failIfOffline(client.call("map.convert", { ...content, check: false }));
  } catch (error) {
    const map = "map" in content && drawingIn(content.map);
    if (!map) throw error;
    return { world: BLANK.world, map };
  }
}

const isPicture = ({ name, type }: File) => type.startsWith("image/") || /\.p[bgpn]m$/i.test(name);

async function contentOf(file: File, picture?: File): Promise<Content> {
  if (isPicture(file)) return { file: await base64Of(file) };
  const map = await textOf(file);
  return picture ? { map, picture: await base64Of(picture) } : { map };
}

/** One map file, or the YAML of a ROS map and its picture, in either order. */
export async function fromFiles(files: File[]): Promise<StoredSheet | Undrawable> {
  const picture = files.length === 2 ? files.find(isPicture) : undefined;
  const [file, ...others] = files.filter((each) => each !== picture);
  if (!file || others.length > 0 || (picture && isPicture(file)))
    throw new Error("Import one map at a time. A ROS map is its YAML file and its picture.");
  const name = file.name.replace(/\.[^.]*$/, "");
  const { world, map } = await converted(await contentOf(file, picture));
  if (!draftedWorlds().includes(world)) return { name, world, map };
  return { sheet: { world, name, source: null, map: await drawable(world, map) }, saved: false };
}

export async function fromStore(stored: string): Promise<StoredSheet> {
  const { name: source, map, builtin, world } = await client.call("map.get", { name: stored });
  if (!draftedWorlds().includes(world))
    throw new Error(`The map ${source} is of the ${world}, whose maps cannot be drawn.`);
  const name = builtin ? `my-${source}` : (source.split("/").pop() ?? "");
  return { sheet: { world, name, source, map: await drawable(world, map) }, saved: true };
}
