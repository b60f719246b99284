import type { ParamsOf } from "hebbd";
import { useEffect } from "preact/hooks";
import { client, controllerInfo } from "../app/connection";
import { redirect } from "../app/route";
import type { ViewProps } from "../app/views";
import { Pending } from "../ui/states";
import { useAsync } from "../ui/use-async";

export type Spec = ParamsOf<"session.create"> & { world: string };

/**
 * Makes a session and, unless it waits for a driver, sets it going at a pace that can be followed.
 */
export async function launch(spec: Spec): Promise<string> {
  const { takes_actions, watching_rate } = controllerInfo(spec.world, spec.controller);
  const session = await client.create(spec);
  if (!takes_actions) await session.run({ rate: watching_rate });
  return session.id;
}

/** #start=WORLD becomes a new session of that world's first controller. */
export function Start({ place }: ViewProps) {
  const started = useAsync(() => launch({ world: place.get("start") ?? "" }), []);
  useEffect(() => {
    if (started.value) redirect({ session: started.value });
  }, [started.value]);
  return <Pending of={started} />;
}
