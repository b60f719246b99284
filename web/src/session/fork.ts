import type { Client, Params, ParamsOf, Session, SessionSummary } from "hebbd";
import { client, controllerInfo, identity, promptly, reach } from "../app/connection";
import { go } from "../app/route";
import type { Playback } from "../playback/playback";
import { count } from "../ui/format";
import { worldNamed } from "../worlds/worlds";
import type { Changes } from "./edits";
import { shortened, titleOf } from "./names";
import { launch, type Spec } from "./start";

const LONGEST_CHANGE = 60;

/** A session at one of its ticks, or else at its present. */
export type Origin = { session: string; tick?: number };

/** Says what was changed, and is numbered if one of the user's newest sessions has it already. */
async function forkName(source: SessionSummary, tick: number, change: string): Promise<string> {
  const stem = titleOf(source).replace(/, forked at [\d,]+( .*)?$/, "");
  const ending =
    `, forked at ${count(tick)} ${[...change].slice(0, LONGEST_CHANGE).join("")}`.trim();
  const owner = identity().user ?? undefined;
  const { sessions } = await promptly(client.call("session.list", { owner, limit: 1000 }));
  const taken = new Set(sessions.map(({ name }) => name));
  let name = shortened(stem, ending);
  for (let number = 2; taken.has(name); number++) name = shortened(stem, `${ending} (${number})`);
  return name;
}

function wordsFor({ controller, params }: Changes, source: SessionSummary): string {
  const parts = Object.entries(params).map(([name, value]) => `${name} ${value ?? "unset"}`);
  if (controller !== source.controller) parts.unshift(controller);
  return parts.length > 0 ? `with ${parts.join(", ")}` : "";
}

/** Forks at the tick on show, and opens the fork. */
export async function fork(
  { session, via, shown, details }: Playback,
  changes: Changes,
): Promise<void> {
  const { tick } = shown.peek();
  const name = await forkName(details.peek(), tick, wordsFor(changes, details.peek()));
  const source = via === client ? session : await copyOf(via, session.id, tick);
  const { id } = await source
    .fork({ ...changes, tick, name })
    .finally(() => source !== session && source.delete());
  go({ session: id, parent: session.id });
}

/** A link cannot fork, but it can export what the user's account then replays. */
async function copyOf(via: Client, session: string, to: number): Promise<Session> {
  const { recording } = await promptly(via.call("session.export", { session, to }));
  return client.create({ recording, temporary: true });
}

/**
 * Starts the robot on another map, with the weights that it had at that tick, and opens it. A map
 * that is not stored comes as its `drawing`.
 */
export async function forkOnto(origin: Origin, mapName: string, drawing?: object): Promise<void> {
  go({
    session: await launch(await promptly(specOnto(origin, mapName, drawing))),
    parent: origin.session,
  });
}

export async function specOnto(origin: Origin, mapName: string, drawing?: object): Promise<Spec> {
  const { session } = origin;
  const [details, via] = await reach(session, (each) => each.call("session.get", { session }));
  const { world, controller, seed } = details;
  const fields = ["network", "params", "episode_tick"];
  const moment = await via.call("session.observe", { ...origin, fields });
  const before = moment.params as Params;
  // A map may ask for other values, but not for one that was chosen or that shapes the weights.
  const own = controllerInfo(world, controller)
    .params.filter(({ name, live, default: usual }) => !live || before[name] !== usual)
    .map(({ name }) => [name, before[name]]);
  const map = drawing ?? (await client.call("map.get", { name: mapName })).map;
  return {
    world,
    controller,
    seed,
    map: drawing ? { ...drawing } : mapName,
    network: moment.network as ParamsOf<"session.create">["network"],
    params: { ...Object.fromEntries(own), ...worldNamed(world).paramsOn(map, before, moment) },
    name: await forkName(details, moment.tick, `onto ${mapName}`),
  };
}
