import { type HebbdError, isError } from "./error.js";
import type { Event, Frame } from "./generated/protocol.js";
import type { ParamsOf } from "./methods.js";

export interface Watcher {
  /** What each frame holds. By default, every field that is not `on_request`. */
  fields?: string[];
  max_hz?: number;
  frame?(frame: Frame): void;
  event?(event: Event): void;
  /** The daemon refused the subscription, at first or after a reconnection. */
  error?(error: HebbdError): void;
}

type Send = (
  method: "session.subscribe" | "session.unsubscribe",
  params: ParamsOf<"session.subscribe">,
) => Promise<unknown>;

const DEFAULT_HZ = 30;

/** A connection has one subscription to a session, so watchers of the same session share it. */
export class Subscriptions {
  private readonly watchers = new Map<string, Set<Watcher>>();

  constructor(private readonly send: Send) {}

  add(session: string, watcher: Watcher): () => void {
    const watchers = this.watchers.get(session) ?? new Set();
    this.watchers.set(session, watchers.add(watcher));
    this.renew(session);
    return () => {
      if (!watchers.delete(watcher)) return;
      if (watchers.size === 0) this.watchers.delete(session);
      this.renew(session);
    };
  }

  renewAll(): void {
    for (const session of this.watchers.keys()) this.renew(session);
  }

  deliver(method: string, params: Frame & Event): void {
    for (const watcher of this.watchers.get(params.session) ?? []) {
      if (method === "session.frame") watcher.frame?.(params);
      if (method === "session.event") watcher.event?.(params);
    }
  }

  private renew(session: string): void {
    const watchers = [...(this.watchers.get(session) ?? [])];
    const named = watchers.every((watcher) => watcher.fields);
    const renewal =
      watchers.length === 0
        ? this.send("session.unsubscribe", { session })
        : this.send("session.subscribe", {
            session,
            fields: named ? [...new Set(watchers.flatMap((each) => each.fields ?? []))] : undefined,
            max_hz: Math.max(...watchers.map((watcher) => watcher.max_hz ?? DEFAULT_HZ)),
          });
    renewal.catch((error: HebbdError) => {
      if (isError(error, "disconnected", "unavailable")) return; // the next connection renews it
      for (const watcher of watchers) watcher.error?.(error);
    });
  }
}
