const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

/** Goes beside a link for someone else, which begins with the address that the browser is at. */
export function LocalLinkWarning() {
  return LOOPBACK.test(location.hostname) ? (
    <p class="problem">
      Only this computer can open a link to {location.hostname}. For anyone else, begin it with the
      address that they reach the daemon at.
    </p>
  ) : null;
}
