import type { SessionSummary } from "hebbd";
import { client } from "../app/connection";
import { everyPage } from "../app/listing";
import { stateOf } from "../session/names";

export const listSessions = () =>
  everyPage(
    (params) => client.call("session.list", params),
    (page) => page.sessions,
  );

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
