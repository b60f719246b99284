import type { ParamsOf, Session, SessionSummary } from "hebbd";
import { client, failIfOffline, getSession, identity } from "../app/connection";
import { remembered } from "../app/preferences";
import { go } from "../app/route";
import type { Details, Playback } from "../playback/playback";
import { count, paramsText } from "../ui/format";
import { notify } from "../ui/notices";
import type { Changes } from "./edits";
import { started } from "./launch";
import { shortened, titleOf } from "./names";

const LONGEST_CHANGE = 60;

/** A session at one of its ticks, or else at its present. */
export type Origin = { session: string; tick?: number };

export type Options = Omit<ParamsOf<"session.fork">, "session" | "tick">;

/** For each fork that was made through a link, the original. The daemon saw only a copy of it. */
const originals = remembered<Record<string, string>>("originals", {});

export function originOf({ session, forked_from }: Details): Required<Origin> | null {
  return (
    forked_from && { ...forked_from, session: originals.value[session] ?? forked_from.session }
  );
}

/**
 * A name that says what was changed. It gets a number if the user has a recent session of that
 * name.
 */
export async function forkName(
  source: SessionSummary,
  tick: number,
  change: string,
): Promise<string> {
  const stem = titleOf(source).replace(/, forked at [\d,]+( .*)?$/, "");
  const ending =
    `, forked at ${count(tick)} ${[...change].slice(0, LONGEST_CHANGE).join("")}`.trim();
  const owner = identity().user ?? undefined;
  const { sessions } = await failIfOffline(client.call("session.list", { owner, limit: 1000 }));
  const taken = new Set(sessions.map(({ name }) => name));
  let name = shortened(stem, ending);
  for (let number = 2; taken.has(name); number++) name = shortened(stem, `${ending} (${number})`);
  return name;
}

function wordsFor({ controller, params }: Changes, source: SessionSummary): string {
  const parts = [controller !== source.controller && controller, paramsText(params)].filter(
    Boolean,
  );
  return parts.length > 0 ? `with ${parts.join(", ")}` : "";
}

const find = ({ session }: Origin) => failIfOffline(getSession(session));

/** A link cannot fork, but it can export what the user's account then replays and forks. */
export async function makeFork(origin: Origin, options: Options): Promise<Session> {
  const { session, tick } = origin;
  const [, via] = await find(origin);
  if (via === client) return client.session(session).fork({ ...options, tick });
  const { recording } = await failIfOffline(via.call("session.export", { session, to: tick }));
  const copy = await client.create({ recording, temporary: true });
  const made = await copy.fork(options).finally(() => copy.delete());
  if (!options.temporary) originals.value = { ...originals.value, [made.id]: session };
  return made;
}

/**
 * Whether an episode that is over would still be over after the changes. A later time limit may let
 * it go on.
 */
export async function staysOver(origin: Origin, changes: Options): Promise<boolean> {
  const trial = await makeFork(origin, { ...changes, temporary: true });
  const { outcome } = await failIfOffline(trial.observe({ fields: ["outcome"] })).finally(() =>
    trial.delete(),
  );
  return Boolean(outcome);
}

/** Forks at the tick on show, and opens the fork. */
export async function fork(
  { session, shown, details }: Playback,
  changes: Changes,
  { running = false } = {},
): Promise<void> {
  const { tick, outcome } = shown.peek();
  const origin = { session: session.id, tick };
  const change = wordsFor(changes, details.peek());
  const name = await forkName(details.peek(), tick, change);
  // A rule's class name is no controller's name, so an unchanged controller is not named.
  const isOwn = changes.controller === details.peek().controller;
  const options = isOwn ? { params: changes.params } : changes;
  const restart = Boolean(outcome && change) && (await staysOver(origin, options));
  const made = await makeFork(origin, { ...options, name, restart });
  if (restart)
    notify("That episode was over, so the fork begins a new one, with what the robot had learned.");
  go({ session: running ? await started(made) : made.id });
}

/**
 * Starts the robot on another map, with the weights that it had at that tick, and opens it. A map
 * that is not stored comes as its `drawing`.
 */
export async function forkOnto(origin: Origin, mapName: string, drawing?: object): Promise<void> {
  const [details] = await find(origin);
  const { session, tick = details.tick } = origin;
  const name = await forkName(details, tick, `onto ${mapName}`);
  const made = await makeFork({ session, tick }, { name, map: drawing ? { ...drawing } : mapName });
  go({ session: await started(made) });
}
