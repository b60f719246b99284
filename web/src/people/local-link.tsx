import { linkTo } from "../app/connection";

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

/** Goes beside a link for someone else. */
export function LocalLinkWarning() {
  const { hostname } = new URL(linkTo({}));
  return LOOPBACK.test(hostname) ? (
    <p class="problem">
      Only this computer can open a link to {hostname}. For anyone else, begin it with the address
      that they reach the daemon at, or set <code>public-url</code>.
    </p>
  ) : null;
}
