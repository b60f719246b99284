// The page's one connection, and who it is signed in as.
import { batch, signal } from "@preact/signals";
import {
  Client,
  type ControllerInfo,
  isError,
  type ResultOf,
  type ServerInfo,
  type Status,
} from "hebbd";
import { remembered } from "./preferences";
import { redirect, route } from "./route";

export const status = signal<Status>("closed");
/** Why the daemon turned the token down. */
export const refusal = signal<string | null>(null);
/** Null until signed in. Views are shown only once it is known. */
export const server = signal<ServerInfo | null>(null);
/** Counts connections made, since whatever was read before a break may be stale. */
export const connections = signal(0);

export let client: Client;

export const baseUrl = new URL(".", location.href).href;

const savedToken = remembered<string | null>("token", null);
/** One that is yet to be accepted, or a guest's, which must not sign a member out of other tabs. */
const tabToken = remembered<string | null>("token", null, "sessionStorage");

export const identity = (): ResultOf<"auth.login"> =>
  client.identity ?? { user: null, role: "guest" };
export const isGuest = () => identity().role === "guest";
export const isAdmin = () => identity().role === "admin";

/** What is only shared with the user can be watched and forked, but not changed. */
export const mayChange = ({ owner }: { owner: string | null }) =>
  isAdmin() || (!isGuest() && owner === identity().user);

export function signIn(token: string): void {
  client?.close();
  tabToken.value = token;
  batch(() => {
    status.value = "connecting";
    refusal.value = null;
    server.value = null;
  });
  client = new Client({
    url: baseUrl,
    token,
    onStatus(next, error) {
      status.value = next;
      if (next === "open") void greet(token);
      if (next !== "closed" || isError(error, "disconnected")) return;
      tabToken.value = null;
      server.value = null;
      refusal.value = error?.message ?? null;
    },
  });
}

async function greet(token: string): Promise<void> {
  tabToken.value = isGuest() ? token : null;
  if (!isGuest()) savedToken.value = token;
  const { shared } = identity();
  if (shared && !Object.keys(shared).some((kind) => route.value.has(kind))) redirect(shared);
  const info = await client.call("server.info").catch(() => server.value);
  batch(() => {
    server.value = info;
    connections.value++;
  });
}

export function signOut(): void {
  (isGuest() ? tabToken : savedToken).value = null;
  server.value = null;
  client.close();
}

/**
 * Signs in with the address's token, which it then hides, or else with the last one that worked.
 */
export function resumeConnection(): void {
  const signInFromAddress = () => {
    const { token, ...rest } = Object.fromEntries(route.value);
    if (token === undefined) return false;
    signIn(token);
    redirect(rest);
    return true;
  };
  addEventListener("hashchange", signInFromAddress);
  const token = tabToken.value ?? savedToken.value;
  if (!signInFromAddress() && token) signIn(token);
}

export const worlds = () => server.value?.worlds ?? [];

export const controllersOf = (world: string) =>
  worlds().find(({ name }) => name === world)?.controllers ?? [];

/** The world's default controller, if none is named. */
export function controllerInfo(world: string, controller?: string): ControllerInfo {
  const found = controllersOf(world).find(({ name }) => name === (controller ?? name));
  if (!found) throw new Error(`This daemon has no ${controller ?? "world called"} ${world}.`);
  return found;
}
