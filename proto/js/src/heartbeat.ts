const BEAT_MS = 2000;
/** After this many beats with no message, the daemon counts as stalled, and then as lost. */
const STALLED_BEATS = 2;
const LOST_BEATS = 30;

interface Listener {
  /** Sends a call that the daemon answers at once. */
  probe(): void;
  stalled(): void;
  lost(): void;
}

/**
 * Notices a daemon that hangs, or a network that drops everything: neither closes the socket. It
 * counts beats instead of time, so a computer that has slept does not blame the daemon.
 */
export class Heartbeat {
  private silentBeats = 0;
  private readonly timer = setInterval(() => this.beat(), BEAT_MS);

  constructor(private readonly listener: Listener) {}

  heard(): void {
    this.silentBeats = 0;
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private beat(): void {
    const silent = this.silentBeats++;
    if (silent === 0) this.listener.probe();
    if (silent === STALLED_BEATS) this.listener.stalled();
    if (silent === LOST_BEATS) this.listener.lost();
  }
}
