import type { Client, Params, ParamsOf, Session, SessionSummary } from "hebbd";
import { client, controllerInfo, reach } from "../app/connection";
import { go } from "../app/route";
import type { Playback } from "../playback/playback";
import { count } from "../ui/format";
import { worldNamed } from "../worlds/worlds";
import { shortened, titleOf } from "./names";
import { launch } from "./start";

type Changes = Pick<ParamsOf<"session.fork">, "params" | "controller">;

/** A session at one of its ticks, or else at its present. */
export type Origin = { session: string; tick?: number };

function forkName(source: SessionSummary, tick: number, onto = ""): string {
  const stem = titleOf(source).replace(/, forked at [\d,]+( onto .*)?$/, "");
  return shortened(stem, `, forked at ${count(tick)}${onto && ` onto ${onto}`}`);
}

/** Forks at the tick on show, and opens the fork. */
export async function fork(
  { session, via, shown, details }: Playback,
  changes: Changes = {},
): Promise<void> {
  const { tick } = shown.peek();
  const { controller = details.peek().controller } = changes;
  const name = forkName({ ...details.peek(), controller }, tick);
  const source = via === client ? session : await copyOf(via, session.id, tick);
  const { id } = await source
    .fork({ ...changes, tick, name })
    .finally(() => source !== session && source.delete());
  go({ session: id, parent: session.id });
}

/** A link cannot fork, but it can export what the user's account then replays. */
async function copyOf(via: Client, session: string, to: number): Promise<Session> {
  const { recording } = await via.call("session.export", { session, to });
  return client.create({ recording, temporary: true });
}

/**
 * Starts the robot on another map, with the weights that it had at that tick, and opens it. A map
 * that is not stored comes as its `drawing`.
 */
export async function forkOnto(origin: Origin, mapName: string, drawing?: object): Promise<void> {
  const { session } = origin;
  const [details, via] = await reach((each) => each.call("session.get", { session }));
  const { world, controller, seed } = details;
  const fields = ["network", "params", "episode_tick"];
  const moment = await via.call("session.observe", { ...origin, fields });
  const before = moment.params as Params;
  // A map may ask for other values, but not for one that was chosen or that shapes the weights.
  const own = controllerInfo(world, controller)
    .params.filter(({ name, live, default: usual }) => !live || before[name] !== usual)
    .map(({ name }) => [name, before[name]]);
  const map = drawing ?? (await client.call("map.get", { name: mapName })).map;
  const id = await launch({
    world,
    controller,
    seed,
    map: drawing ? { ...drawing } : mapName,
    network: moment.network as ParamsOf<"session.create">["network"],
    params: { ...Object.fromEntries(own), ...worldNamed(world).paramsOn(map, before, moment) },
    name: forkName(details, moment.tick, mapName),
  });
  go({ session: id, parent: session });
}
