import type { SessionSummary } from "hebbd";
import { client } from "../app/connection";
import { everyPage } from "../app/listing";
import { stateOf, titleOf } from "../session/names";
import { matches } from "../ui/form";

export const listSessions = () =>
  everyPage(
    (params) => client.call("session.list", params),
    (page) => page.sessions,
  );

/** No card shows an id or a seed, so those are found only whole, and never by a few digits. */
export function isFoundBy(query: string, each: SessionSummary): boolean {
  const { session, seed, world, controller, map, owner } = each;
  if ([session, `seed ${seed}`].includes(query.trim().toLowerCase())) return true;
  return matches(query, [titleOf(each), world, controller, map, owner, stateOf(each)]);
}
