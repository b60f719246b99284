import { useEffect } from "preact/hooks";
import { redirect } from "../app/route";
import type { ViewProps } from "../app/views";
import { DEMOS } from "../overview/demos";
import { Pending } from "../ui/states";
import { useAsync } from "../ui/use-async";
import { launch } from "./launch";

async function startDemo(name: string): Promise<string> {
  const demo = DEMOS.find((each) => each.name === name);
  if (!demo) {
    const names = DEMOS.map((each) => each.name).join(", ");
    throw new Error(`There is nothing called “${name}” to start. Choose from ${names}.`);
  }
  return launch(demo.spec, demo.speed);
}

/** #start=NAME becomes a new session of that demo. */
export function Start({ place }: ViewProps) {
  const launched = useAsync(() => startDemo(place.get("start") ?? ""), []);
  useEffect(() => {
    if (launched.value) redirect({ session: launched.value });
  }, [launched.value]);
  return <Pending of={launched} />;
}
