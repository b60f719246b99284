import { batch, computed, signal } from "@preact/signals";
import { owns } from "../app/connection";
import { amend } from "../app/route";
import { clamp } from "../canvas/geometry";
import { attempt } from "../ui/notices";
import { actionOf } from "../worlds/driving";
import { coalesced, nextFrame, onChange } from "./pacing";
import type { Playback } from "./playback";

/** As multiples of the pace that the daemon says a person can follow. */
export const SPEEDS = [0.02, 0.1, 0.25, 0.5, 1, 2, 4, 10, 30, Infinity];
/** Steering takes longer than watching. */
const DRIVING_SPEED = 0.25;
const FASTEST_REPLAY = 200;
/** Browsers limit how often the address may change. */
const ADDRESS_MS = 400;
const LONGEST_FRAME_SECONDS = 0.25;

/**
 * Which tick is on show, and how it moves. A lone session runs on the daemon, and only its past is
 * replayed from here. Sessions `inStep` are stepped from here, so that none gets ahead, unless
 * they are running by themselves.
 */
export class Clock {
  readonly lead: Playback;
  /** Null at a lone session's present. */
  readonly cursor = signal<number | null>(null);
  /** What a `client` session is told to do. */
  readonly action = signal<number[] | null>(null);

  readonly first = computed(() =>
    Math.floor(
      Math.min(...this.playbacks.map((each) => each.details.value.first_tick / this.scale(each))),
    ),
  );
  readonly last = computed(() =>
    Math.ceil(
      Math.max(...this.playbacks.map((each) => each.present.value.tick / this.scale(each))),
    ),
  );
  readonly tick = computed(() => this.cursor.value ?? this.last.value);
  readonly playing = computed(() =>
    this.cursor.value === null ? this.lead.running.value : this.replay.value !== null,
  );
  readonly speed = signal(1);

  private readonly replay = signal<object | null>(null);

  constructor(
    readonly playbacks: Playback[],
    readonly inStep: boolean,
  ) {
    this.lead = playbacks[0] as Playback;
    if (inStep) this.cursor.value = this.first.value;
    else if (this.lead.controller.takes_actions) this.speed.value = DRIVING_SPEED;
  }

  /** How many of a session's ticks make one of this clock's. A spiking network's are shorter. */
  scale(playback: Playback): number {
    return playback.world === this.lead.world
      ? playback.ticksPerPoint / this.lead.ticksPerPoint
      : 1;
  }

  follow(): () => void {
    const { lead } = this;
    let following = true;
    const keepAddress = coalesced(async () => {
      if (following) amend({ tick: this.cursor.peek() ?? undefined });
    }, ADDRESS_MS);
    const stops = [
      ...this.playbacks.map((playback) => playback.follow()),
      onChange(this.cursor, keepAddress),
      ...this.playbacks.map((each) => onChange(each.present, () => this.followBehind(each))),
      lead.details.subscribe(({ running, rate }) => {
        if (running && this.cursor.peek() === null)
          this.speed.value = (rate ?? Infinity) / lead.controller.watching_rate;
      }),
    ];
    return () => {
      following = false;
      this.replay.value = null;
      for (const stop of stops) stop();
    };
  }

  seek(tick: number): Promise<void> {
    const within = clamp(Math.round(tick), this.first.peek(), this.last.peek());
    this.cursor.value = within === this.last.peek() && !this.inStep ? null : within;
    return this.show();
  }

  /** A seek by the user, which also stops a replay. */
  async jump(tick: number): Promise<void> {
    this.replay.value = null;
    await this.seek(tick);
    if (this.inStep) await this.catchUp();
  }

  /** The session's own tick that goes with the one on show. */
  tickOf(playback: Playback): number {
    return Math.floor(this.tick.value * this.scale(playback));
  }

  async play(): Promise<void> {
    if (this.finished()) await this.seek(this.first.peek());
    if (this.cursor.peek() === null) await this.run();
    else void attempt(() => this.replayOnward());
  }

  async pause(): Promise<void> {
    this.replay.value = null;
    if (this.cursor.peek() !== null || !this.lead.running.peek()) return;
    if (this.lead.mine) return this.lead.pause();
    this.cursor.value = this.last.peek(); // another's session runs on, and only the view stands still
    await this.show();
  }

  toggle(): Promise<void> {
    return this.playing.peek() ? this.pause() : this.play();
  }

  /** Pauses, and moves by that many ticks, into the future if need be. */
  async step(ticks: number): Promise<void> {
    await this.pause();
    await this.advanceAndSeek(this.tick.peek() + ticks);
  }

  /** Goes to a tick, also in the future, and plays from there. */
  async skipTo(tick: number): Promise<void> {
    await this.pause();
    await this.advanceAndSeek(tick);
    if (!this.finished()) await this.play();
  }

  async setSpeed(speed: number): Promise<void> {
    this.speed.value = speed;
    if (this.cursor.peek() === null && this.lead.running.peek()) await this.run();
  }

  /** Holds an action, and sets a paused session going. */
  async steer(action: number[]): Promise<void> {
    this.action.value = action;
    if (this.cursor.peek() === null && !this.lead.ended.peek()) await this.run();
  }

  /** Sets a lone session running on the daemon. */
  async run(): Promise<void> {
    const { session, controller, mine } = this.lead;
    if (!mine) return;
    const rate = this.speed.peek() * controller.watching_rate;
    await session.run({
      rate: Number.isFinite(rate) ? rate : undefined,
      action: this.actionFor(this.lead),
    });
  }

  private actionFor({ controller, world, setting }: Playback): number[] | undefined {
    if (!controller.takes_actions) return undefined;
    return this.action.peek() ?? actionOf(world.driving(setting.peek()), []);
  }

  private canAdvance({ mine, controller, details, running }: Playback): boolean {
    if (!this.inStep) return mine;
    return owns(details.peek()) && !controller.takes_actions && !running.peek();
  }

  /** Steps the sessions that have not yet come as far as the tick on show. */
  private readonly catchUp = coalesced(() => this.advanceTo(this.tick.peek()));

  /** Shows the newest state of a session that has moved, but was behind the tick on show. */
  private followBehind(playback: Playback): void {
    const shown = playback.past.peek();
    if (this.inStep && shown && shown.tick < this.tickOf(playback)) void attempt(this.show);
  }

  /** Whether the last tick is on show, with none to come. */
  private finished(): boolean {
    const stuck = (each: Playback) =>
      each.ended.peek() || !(this.canAdvance(each) || each.running.peek());
    return this.tick.peek() >= this.last.peek() && this.playbacks.every(stuck);
  }

  private async advanceAndSeek(tick: number): Promise<void> {
    await this.advanceTo(tick);
    await this.seek(tick);
  }

  private async advanceTo(tick: number): Promise<void> {
    const advancing = this.playbacks.filter((each) => this.canAdvance(each));
    await Promise.all(
      advancing.map(async (each) => {
        const own = Math.floor(tick * this.scale(each));
        if (own > each.present.peek().tick && each.running.peek()) await each.pause();
        await each.advanceTo(own, this.actionFor(each));
      }),
    );
  }

  private async replayOnward(): Promise<void> {
    const replay = {};
    this.replay.value = replay;
    let position = this.tick.peek();
    let before = performance.now();
    try {
      while (!this.finished()) {
        const now = await nextFrame();
        if (this.replay.peek() !== replay) return;
        const rate =
          Math.min(this.speed.peek(), FASTEST_REPLAY) * this.lead.controller.watching_rate;
        position += rate * clamp((now - before) / 1000, 0, LONGEST_FRAME_SECONDS);
        before = now;
        await (this.inStep
          ? this.advanceAndSeek(Math.floor(position))
          : this.seek(Math.floor(position)));
        if (this.cursor.peek() === null && !this.finished()) return await this.run();
      }
    } finally {
      if (this.replay.peek() === replay) this.replay.value = null;
    }
  }

  /** Shows every session's moment at once, when the last has arrived. */
  private readonly show = coalesced(async () => {
    const tick = this.cursor.peek();
    const moments = await Promise.all(
      this.playbacks.map((each) =>
        tick === null ? null : each.at(Math.floor(tick * this.scale(each))),
      ),
    );
    batch(() => {
      for (const [index, each] of this.playbacks.entries())
        each.past.value = moments[index] ?? null;
    });
  });
}
