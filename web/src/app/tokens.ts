// The tokens that this browser holds.
import type { Identity } from "hebbd";
import { remembered } from "./preferences";

const MOST_LINKS = 100;

export interface HeldLink {
  token: string;
  shared: Identity["shared"];
}

/**
 * A sign-in link that an admin has made. The token is null if the person already had an account.
 */
export interface Issued {
  name: string;
  email?: string | null;
  token: string | null;
}

/** All tabs share it, so signing in or out in one tab does the same in the others. */
export const accountToken = remembered<string | null>("token", null);
/** The shared links that this tab has followed, the newest first. */
export const links = remembered<HeldLink[]>("links", [], "sessionStorage");
/** Not yet known to be an account's or a link's. */
export const untriedToken = remembered<string | null>("token", null, "sessionStorage");
/** The daemon keeps no copy, so they stay here until the admin has handed them out. */
export const issued = remembered<Issued[]>("issued", [], "sessionStorage");

export const bestToken = () => untriedToken.value || accountToken.value || links.value[0]?.token;

export function keepLink(link: HeldLink): void {
  const others = links.value.filter(({ token }) => token !== link.token);
  links.value = [link, ...others].slice(0, MOST_LINKS);
}

export function forgetToken(token: string): void {
  if (untriedToken.value === token) untriedToken.value = null;
  if (accountToken.value === token) accountToken.value = null;
  links.value = links.value.filter((link) => link.token !== token);
}
