import type { Client } from "./client.js";
import { isError } from "./error.js";
import type { Method, ParamsOf, ResultOf } from "./methods.js";
import type { Watcher } from "./subscriptions.js";

type Options<M extends Method> = Omit<ParamsOf<M>, "session" | "at_tick">;

/** A session on the daemon. It remembers its tick, so that a retried step or reset applies once. */
export class Session {
  private lastMove: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly client: Client,
    readonly id: string,
    private tick?: number,
  ) {}

  step(options: Options<"session.step"> = {}): Promise<ResultOf<"session.step">> {
    return this.move((at) => this.client.call("session.step", { ...options, ...at }));
  }

  reset(options: Options<"session.reset"> = {}): Promise<ResultOf<"session.reset">> {
    return this.move((at) => this.client.call("session.reset", { ...options, ...at }));
  }

  observe(options: Options<"session.observe"> = {}): Promise<ResultOf<"session.observe">> {
    return this.client.call("session.observe", { ...options, session: this.id });
  }

  set(options: Options<"session.set">): Promise<ResultOf<"session.set">> {
    this.tick = undefined;
    return this.client.call("session.set", { ...options, session: this.id });
  }

  run(options: Options<"session.run"> = {}): Promise<ResultOf<"session.run">> {
    this.tick = undefined;
    return this.client.call("session.run", { ...options, session: this.id });
  }

  pause(): Promise<ResultOf<"session.pause">> {
    this.tick = undefined;
    return this.client.call("session.pause", { session: this.id });
  }

  async fork(options: Options<"session.fork"> = {}): Promise<Session> {
    const fork = await this.client.call("session.fork", { ...options, session: this.id });
    return new Session(this.client, fork.session, fork.tick);
  }

  /** The pages of a trace, in order. */
  async *trace(options: Options<"session.trace">): AsyncGenerator<ResultOf<"session.trace">> {
    let from: number | null | undefined = options.from;
    while (from !== null) {
      const page: ResultOf<"session.trace"> = await this.client.call("session.trace", {
        ...options,
        from,
        session: this.id,
      });
      yield page;
      from = page.next;
    }
  }

  watch(watcher: Watcher): () => void {
    return this.client.watch(this.id, watcher);
  }

  async delete(): Promise<void> {
    await this.client.call("session.delete", { session: this.id });
  }

  /** Each move waits for the one before, whose reply says what tick it must name. */
  private move<Reply extends { tick: number }>(
    send: (at: { session: string; at_tick: number }) => Promise<Reply>,
  ): Promise<Reply> {
    const moved = this.lastMove.then(async () => {
      const at_tick = this.tick ?? (await this.observe({ fields: ["episode"] })).tick;
      try {
        const reply = await send({ session: this.id, at_tick });
        this.tick = reply.tick;
        return reply;
      } catch (error) {
        if (isError(error, "tick_mismatch")) this.tick = error.data.tick;
        throw error;
      }
    });
    this.lastMove = moved.catch(() => {});
    return moved;
  }
}
