// Makes sessions: ones to show, and temporary ones that only answer a question.
import type { ParamsOf, Session } from "hebbd";
import { client, failIfOffline } from "../app/connection";
import { controllerOf } from "../playback/playback";

export type Spec = ParamsOf<"session.create"> & { world: string };

/** Prepares a new session to be shown. If that fails, for example at a quota, it is deleted. */
export async function prepared(session: Session, prepare: () => Promise<unknown>): Promise<string> {
  try {
    await prepare();
  } catch (error) {
    await session.delete().catch(() => {}); // the first failure is the one to tell of
    throw error;
  }
  return session.id;
}

/** Sets a new session going at a pace that can be followed, unless it waits for a driver. */
export function started(session: Session, speed = 1): Promise<string> {
  return prepared(session, async () => {
    const { takes_actions, watching_rate } = await failIfOffline(controllerOf(session));
    if (!takes_actions) await session.run({ rate: speed * watching_rate });
  });
}

export async function launch(spec: Spec, speed?: number): Promise<string> {
  return started(await client.create(spec), speed);
}

/** Gives `use` a temporary session, and deletes it afterwards. */
export async function withTemporarySession<T>(
  spec: ParamsOf<"session.create">,
  use: (session: Session) => Promise<T>,
): Promise<T> {
  const session = await client.create({ ...spec, temporary: true });
  return use(session).finally(() => session.delete());
}
