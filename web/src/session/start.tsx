import type { ParamsOf, Session } from "hebbd";
import { useEffect } from "preact/hooks";
import { client, controllerInfo } from "../app/connection";
import { redirect } from "../app/route";
import type { ViewProps } from "../app/views";
import { Pending } from "../ui/states";
import { useAsync } from "../ui/use-async";
import { worldNamed } from "../worlds/worlds";

export type Spec = ParamsOf<"session.create"> & { world: string; controller?: string };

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
export function started(
  session: Session,
  { world, controller }: Pick<Spec, "world" | "controller">,
  speed = 1,
): Promise<string> {
  const { takes_actions, watching_rate } = controllerInfo(world, controller);
  return prepared(
    session,
    async () => takes_actions || session.run({ rate: speed * watching_rate }),
  );
}

export async function launch(spec: Spec, speed?: number): Promise<string> {
  return started(await client.create(spec), spec, speed);
}

async function launchFirst(world: string): Promise<string> {
  const { params, speed } = worldNamed(world).invitation ?? {};
  return launch({ world, params }, speed);
}

/** #start=WORLD becomes a new session of that world's first controller. */
export function Start({ place }: ViewProps) {
  const launched = useAsync(() => launchFirst(place.get("start") ?? ""), []);
  useEffect(() => {
    if (launched.value) redirect({ session: launched.value });
  }, [launched.value]);
  return <Pending of={launched} />;
}
