// The page's connection, and who it is signed in as.
import { batch, signal } from "@preact/signals";
import {
  Client,
  type ControllerInfo,
  type HebbdError,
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

const accountToken = remembered<string | null>("token", null);
/** A shared link's, which must not sign a member out of their other tabs. */
const linkToken = remembered<string | null>("link", null, "sessionStorage");
/** Not yet known to be either. */
const untriedToken = remembered<string | null>("token", null, "sessionStorage");
/** The second connection of a member who has followed a link. */
let linkClient: Client | undefined;

export const identity = (): ResultOf<"auth.login"> =>
  client.identity ?? { user: null, role: "guest" };
export const isGuest = () => identity().role === "guest";
export const isAdmin = () => identity().role === "admin";

/** What is only shared with the user can be watched and forked, but not changed. */
export const mayChange = ({ owner }: { owner: string | null }) =>
  isAdmin() || (!isGuest() && owner === identity().user);

export function signIn(token: string): void {
  untriedToken.value = token;
  dial();
}

export function signOut(): void {
  accountToken.value = linkToken.value = null;
  hangUp();
}

/** Leaves the page at its sign-in form. */
export function hangUp(): void {
  server.value = null;
  linkClient?.close();
  linkClient = undefined;
  client?.close();
}

export const holdsLink = () => linkToken.value !== null;

/** Connects with the best token that this tab has, if it has any. */
export function dial(): void {
  const held = [untriedToken, accountToken, linkToken].find(({ value }) => value);
  const token = held?.value;
  if (!token) return;
  batch(() => {
    hangUp();
    status.value = "connecting";
    refusal.value = null;
  });
  client = new Client({
    url: baseUrl,
    token,
    onStatus(next, error) {
      status.value = next;
      if (next === "open") void greet(token);
      if (!isRefusal(next, error)) return;
      const untried = untriedToken.value === token;
      for (const each of [untriedToken, accountToken, linkToken])
        if (each.value === token) each.value = null;
      server.value = null;
      refusal.value = error?.message ?? null;
      if (!untried) dial();
    },
  });
}

const isRefusal = (status: Status, error?: HebbdError) =>
  status === "closed" && !isError(error, "disconnected");

async function greet(token: string): Promise<void> {
  if (untriedToken.value === token) {
    untriedToken.value = null;
    (isGuest() ? linkToken : accountToken).value = token;
  }
  const { shared } = identity();
  if (shared && !Object.keys(shared).some((kind) => route.value.has(kind))) redirect(shared);
  if (isGuest() && accountToken.value) return dial();
  const info = await client.call("server.info").catch(() => server.value);
  batch(() => {
    server.value = info;
    connections.value++;
  });
}

/** Reads as the user or, if they cannot see the thing, as a guest of the link that they followed. */
export async function reach<T>(read: (via: Client) => Promise<T>): Promise<[T, via: Client]> {
  try {
    return [await read(client), client];
  } catch (error) {
    if (!isError(error, "not_found") || isGuest() || !linkToken.value) throw error;
    linkClient ??= dialLink(linkToken.value);
    const via = linkClient;
    return [await read(via).catch(() => Promise.reject(error)), via];
  }
}

function dialLink(token: string): Client {
  return new Client({
    url: baseUrl,
    token,
    onStatus(next, error) {
      if (next === "open") connections.value++;
      if (!isRefusal(next, error)) return;
      linkToken.value = null;
      redirect(Object.fromEntries(route.value)); // the view must load again, without the link
    },
  });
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
  if (!signInFromAddress()) dial();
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
