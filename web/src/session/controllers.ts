// What can drive a robot: the built-in controllers, and the rules that the daemon has.
import type { ControllerInfo } from "hebbd";
import { controllersOf } from "../app/catalogue";
import { client } from "../app/connection";
import { controllerOf } from "../playback/playback";
import { type Async, useAsync } from "../ui/use-async";
import { withTemporarySession } from "./launch";

/** The library's rules, and then the stored ones. */
export function useRuleNames(): string[] {
  const listed = useAsync(() => client.call("rule.list"), []);
  return listed.value?.rules.map(({ name }) => name) ?? [];
}

/** A rule's parameters depend on its text, so they are read from a temporary session. */
async function describeRule(world: string, controller: string, map?: string) {
  const info = await withTemporarySession({ world, controller, map }, controllerOf);
  return { ...info, name: controller };
}

/** The built-in ones at once, and each rule when the daemon has described it. */
export function useControllers(
  world: string,
  names: string[],
  map?: string,
): Async<ControllerInfo[]> & { value: ControllerInfo[] } {
  const builtIn = controllersOf(world);
  const rules = names.filter((name) => !builtIn.some((each) => each.name === name));
  const described = useAsync(
    () => Promise.all(rules.map((name) => describeRule(world, name, map))),
    [world, map, JSON.stringify(rules)],
  );
  const known = [...builtIn, ...(described.value ?? [])];
  const value = names.flatMap((name) => known.find((each) => each.name === name) ?? []);
  return { ...described, value };
}
