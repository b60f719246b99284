import type { SessionSummary } from "hebbd";
import { client } from "../app/connection";
import { stateOf } from "../session/names";

const PAGE = 1000;

export async function listSessions(): Promise<SessionSummary[]> {
  const all: SessionSummary[] = [];
  let after: string | undefined;
  do {
    const { sessions, next } = await client.call("session.list", { after, limit: PAGE });
    all.push(...sessions);
    after = next ?? undefined;
  } while (after);
  return all;
}

/** What a search looks through. */
export function describedBy(each: SessionSummary): unknown[] {
  return [
    each.name,
    each.session,
    each.world,
    each.controller,
    each.map,
    each.seed,
    each.owner,
    stateOf(each),
  ];
}
