// The page's connection, and who it is signed in as.
import { batch, signal } from "@preact/signals";
import {
  Client,
  type HebbdError,
  type Identity,
  isError,
  notSent,
  type ServerInfo,
  type Status,
} from "hebbd";
import { onChange } from "../playback/pacing";
import { messageOf, notify } from "../ui/notices";
import { href, type Place, redirect, route } from "./route";
import {
  accountToken,
  bestToken,
  forgetToken,
  issued,
  keepLink,
  links,
  untriedToken,
} from "./tokens";
import { forgetVisits } from "./visits";

const RETRY_MS = 3000;
const NOBODY: Identity = { user: null, role: "guest" };

export const status = signal<Status>("closed");
/** Why the daemon refused the last attempt to sign in. */
export const refusal = signal<HebbdError | null>(null);
/** Null until signed in. Views are shown only once it is known. */
export const server = signal<ServerInfo | null>(null);
/** Counts connections made, since whatever was read before a break may be stale. */
export const connections = signal(0);

export let client: Client;

export const baseUrl = new URL(".", location.href).href;

const signedInAs = signal(NOBODY);
/** The token that `client` was given. */
let currentToken: string | undefined;
let retryTimer: number | undefined;
/** By token, the connections that show what only a link can see. */
const linkClients = new Map<string, Client>();

export const identity = () => signedInAs.value;
export const isGuest = () => identity().role === "guest";
export const isAdmin = () => identity().role === "admin";
export const owns = ({ owner }: { owner: string | null }) =>
  !isGuest() && owner === identity().user;

/** What is only shared with the user can be watched and forked, but not changed. */
export const mayChange = (thing: { owner: string | null }) => isAdmin() || owns(thing);

/** An address for someone else, who may not reach the daemon the way that this browser does. */
export function linkTo(place: Place): string {
  const page = server.value?.public_url?.replace(/\/?$/, "/") ?? location.href;
  return new URL(href(place), page).href;
}

export function signIn(token: string): void {
  untriedToken.value = token;
  connect();
}

export function signOut(): void {
  disconnect();
  accountToken.value = null;
  forgetUser();
}

/** Leaves nothing in this tab for the next person at the computer. */
function forgetUser(): void {
  links.value = [];
  issued.value = [];
  forgetVisits();
}

/** Leaves the page at its sign-in form. */
export function disconnect(): void {
  clearTimeout(retryTimer);
  currentToken = undefined;
  server.value = null;
  for (const each of linkClients.values()) each.close();
  linkClients.clear();
  client?.close();
  status.value = "closed";
}

/** Connects with the best token that this tab has, if it has any. */
export function connect(): void {
  const token = bestToken();
  batch(() => {
    disconnect();
    if (token) status.value = "connecting";
  });
  if (!token) return;
  currentToken = token;
  let signedIn: Identity | undefined;
  client = new Client({
    url: baseUrl,
    token,
    interactive: true,
    onIdentity(changed) {
      signedInAs.value = changed;
    },
    onStatus(next, error) {
      status.value = next;
      if (isRefusal(next, error)) return refused(token, error);
      // A connection that only stalled has not signed in again, and has missed nothing.
      if (next !== "open" || client.identity === signedIn) return;
      signedIn = client.identity;
      void finishSignIn(token);
    },
  });
}

const isRefusal = (status: Status, error?: HebbdError): error is HebbdError =>
  status === "closed" && !isError(error, "disconnected");

/** Only a wrong token is forgotten. Other refusals, such as a full quota, may not last. */
function refused(token: string, error: HebbdError): void {
  const wasUntried = token === untriedToken.value;
  const hasAccount = ![null, token].includes(accountToken.value);
  server.value = null;
  refusal.value = error;
  if (!isError(error, "unauthorized") && !hasAccount) {
    status.value = "reconnecting";
    retryTimer = window.setTimeout(connect, RETRY_MS);
    return;
  }
  currentToken = undefined;
  forgetToken(token);
  // A guest who mistyped a token stays at the form, to try again.
  if (!hasAccount && (wasUntried || !bestToken())) return;
  notify(messageOf(error), true);
  connect();
}

async function finishSignIn(token: string): Promise<void> {
  const signedIn = client;
  const who = signedIn.identity ?? NOBODY;
  const { shared } = who;
  if (untriedToken.value === token) {
    untriedToken.value = null;
    if (shared) keepLink({ token, shared });
    else takeAccount(token, who);
    if (shared && !Object.keys(shared).some((kind) => route.value.has(kind))) redirect(shared);
  }
  if (shared && accountToken.value) return connect();
  if (who.role !== "admin") issued.value = [];
  const info = await signedIn.call("server.info").catch(() => server.value);
  if (signedIn.status === "closed") return;
  batch(() => {
    signedInAs.value = who;
    refusal.value = null;
    server.value = info;
    connections.value++;
  });
}

function takeAccount(token: string, { user }: Identity): void {
  const isAnother = accountToken.value !== null && accountToken.value !== token;
  if (isAnother && user !== identity().user) forgetUser();
  accountToken.value = token;
}

/** Follows another tab that has signed in or out. */
function followAccount(token: string | null): void {
  if (token === (currentToken ?? null) || untriedToken.value) return;
  if (!isGuest()) forgetUser();
  connect();
}

/**
 * For a read that is followed by a change. Left alone, the read would wait for a daemon that is
 * away, and the change would then be made long after the user asked for it.
 */
export function failIfOffline<T>(reading: Promise<T>): Promise<T> {
  let stop = () => {};
  const away = new Promise<never>((_, reject) => {
    stop = status.subscribe((now) => now === "open" || reject(notSent()));
  });
  return Promise.race([away, reading]).finally(stop);
}

/**
 * Reads the thing `id` as the user or, if they cannot see it, through a link that they followed.
 */
export async function readVia<T>(
  id: string,
  read: (via: Client) => Promise<T>,
): Promise<[T, via: Client]> {
  try {
    return [await read(client), client];
  } catch (error) {
    if (!isError(error, "not_found")) throw error;
    // A group's link shows its members too.
    const likely = links.value.filter(
      ({ token, shared = {} }) =>
        token !== currentToken && (shared.group || Object.values(shared).includes(id)),
    );
    let failure: unknown = error;
    for (const { token } of likely) {
      const via = linkClients.get(token) ?? connectLink(token);
      try {
        return [await read(via), via];
      } catch (cause) {
        failure = cause;
      }
    }
    throw failure;
  }
}

/** A session's details, and the connection that can see it. */
export const getSession = (session: string) =>
  readVia(session, (via) => via.call("session.get", { session }));

function connectLink(token: string): Client {
  let opened = false;
  const linkClient = new Client({
    url: baseUrl,
    token,
    onStatus(next, error) {
      opened ||= next === "open";
      if (next === "open") connections.value++;
      if (!isRefusal(next, error)) return;
      linkClients.delete(token);
      if (isError(error, "unauthorized")) forgetToken(token);
      if (!opened) return; // the call that is waiting on it gets the error
      notify(messageOf(error), true);
      redirect(Object.fromEntries(route.value)); // the view must load again, without the link
    },
  });
  linkClients.set(token, linkClient);
  return linkClient;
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
  onChange(accountToken, followAccount);
  if (!accountToken.value) issued.value = []; // a tab that was closed before the sign-out, and reopened
  if (!signInFromAddress()) connect();
}
