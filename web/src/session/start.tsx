import type { ParamsOf, Session } from "hebbd";
import { useEffect } from "preact/hooks";
import { client, promptly } from "../app/connection";
import { redirect } from "../app/route";
import type { ViewProps } from "../app/views";
import { INVITATIONS } from "../overview/invitations";
import { controllerOf } from "../playback/playback";
import { Pending } from "../ui/states";
import { useAsync } from "../ui/use-async";

export type Spec = ParamsOf<"session.create"> & { world: string };

/** Makes a new session ready to be shown. If that fails, as at a quota, none is left behind. */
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
    const { takes_actions, watching_rate } = await promptly(controllerOf(session));
    if (!takes_actions) await session.run({ rate: speed * watching_rate });
  });
}

export async function launch(spec: Spec, speed?: number): Promise<string> {
  return started(await client.create(spec), speed);
}

async function accept(name: string): Promise<string> {
  const invitation = INVITATIONS.find((each) => each.name === name);
  if (!invitation) {
    const names = INVITATIONS.map((each) => each.name).join(", ");
    throw new Error(`There is nothing called “${name}” to start. Choose from ${names}.`);
  }
  return launch(invitation.spec, invitation.speed);
}

/** #start=NAME becomes a new session of that invitation. */
export function Start({ place }: ViewProps) {
  const launched = useAsync(() => accept(place.get("start") ?? ""), []);
  useEffect(() => {
    if (launched.value) redirect({ session: launched.value });
  }, [launched.value]);
  return <Pending of={launched} />;
}
