// The worlds and the built-in controllers that the daemon offers.
import type { ControllerInfo } from "hebbd";
import { server } from "./connection";

export const worlds = () => server.value?.worlds ?? [];

export const controllersOf = (world: string) =>
  worlds().find(({ name }) => name === world)?.controllers ?? [];

/** The world's default controller, if none is named. */
export function controllerInfo(world: string, controller?: string): ControllerInfo {
  const found = controllersOf(world).find(({ name }) => name === (controller ?? name));
  if (!found) throw new Error(`This daemon has no ${controller ?? "world called"} ${world}.`);
  return found;
}

/** The names of the built-in controllers that drive by themselves, which `client` does not. */
export const selfDrivingControllers = (world: string) =>
  controllersOf(world).flatMap(({ name, takes_actions }) => (takes_actions ? [] : name));
