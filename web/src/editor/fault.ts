// Turns the daemon's error about a map into the editor's names for its parts, and a place to mark.
import { isError } from "hebbd";
import type { Point } from "../canvas/geometry";
import { messageOf } from "../ui/notices";
import { type Kind, nameOf, type Part } from "./parts";

export interface MapFault {
  message: string;
  /** The parts that it names. */
  parts: Part[];
  /** The first place that it names. */
  at?: Point;
}

const LISTS: Record<string, Kind> = {
  walls: "wall",
  crumbs: "crumb",
  gates: "gate",
  autopilot: "waypoint",
};
/** As in "walls[5]" or "the waypoint autopilot[0]", which count from 0. */
const ELEMENT = /(?:the waypoint )?(?:map\.)?\b(walls|crumbs|gates|autopilot)\[(\d+)\](\.)?/g;
const PLACE = /\((-?[\d.e+-]+), (-?[\d.e+-]+)\)/;

export function faultOf(error: unknown): MapFault {
  const parts: Part[] = [];
  const message = messageOf(error).replace(ELEMENT, (text, list, index, dot, offset, whole) => {
    const part = { kind: LISTS[list] as Kind, index: Number(index) };
    parts.push(part);
    const hasMember = dot && offset + text.length < whole.length;
    return nameOf(part) + (hasMember ? "'s " : (dot ?? ""));
  });
  const field = isError(error) ? (error.data.field ?? "") : "";
  for (const kind of ["start", "goal"] as const)
    if (field.startsWith(`map.${kind}`)) parts.push({ kind, index: 0 });
  const [, x, y] = message.match(PLACE) ?? [];
  return { message, parts, at: x && y ? [Number(x), Number(y)] : undefined };
}
