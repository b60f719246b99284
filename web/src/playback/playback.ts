import { batch, computed, effect, type Signal, signal } from "@preact/signals";
import {
  type ControllerInfo,
  type Event,
  type Frame,
  isError,
  type ResultOf,
  type Session,
} from "hebbd";
import { client, connections, controllerInfo, mayChange } from "../app/connection";
import { clamp } from "../canvas/palette";
import { messageOf, notify } from "../ui/notices";
import type { Setting, World } from "../worlds/world";
import { worldNamed } from "../worlds/worlds";
import { History } from "./history";
import { coalesced, onChange, READING_MS, throttle } from "./pacing";
import type { Moment } from "./rows";
import { visible } from "./visibility";

export type Details = ResultOf<"session.get">;

/** Enough for the whole of a maze trial. */
const TRAIL_ROWS = 7000;
const FRAME_HZ = 60;
/** A very large network gets fewer frames. */
const BYTES_A_SECOND = 3e6;

/** One session as the page knows it: its present, the moment on show, and the way there. */
export class Playback {
  readonly session: Session;
  readonly world: World;
  readonly controller: ControllerInfo;
  readonly details: Signal<Details>;
  readonly setting: Signal<Setting>;
  readonly present: Signal<Moment>;
  /** Null while the present is on show. */
  readonly past = signal<Moment | null>(null);
  readonly shown = computed(() => this.past.value ?? this.present.value);
  /** `shown`, at a pace that can be read. */
  readonly reading: Signal<Moment>;
  readonly running = computed(() => Boolean(this.present.value.running));
  readonly ended = computed(() =>
    Boolean(this.present.value.terminated || this.present.value.truncated),
  );
  /** Why it can be shown no longer. */
  readonly failure = signal<unknown>(null);
  readonly trail: History;
  /** The timeline says what this covers. */
  readonly traces: History;
  /** Ticks from one point of the trail to the next. */
  readonly grain: number;

  private readonly fields: string[];
  private readonly episode = computed(() => this.shown.value.episode);
  private connection = connections.peek();
  private closed = false;

  static async load(id: string): Promise<Playback> {
    const details = await client.call("session.get", { session: id });
    const fields = frameFields(details);
    const first = await client.call("session.observe", {
      session: id,
      fields: [...fields, "scene", "params"],
    });
    const { scene, params, ...present } = first;
    return new Playback(details, { scene, params } as Setting, {
      ...present,
      running: details.running,
    });
  }

  private constructor(details: Details, setting: Setting, present: Moment) {
    this.session = client.session(details.session);
    this.world = worldNamed(details.world);
    this.controller = controllerInfo(details.world, details.controller);
    this.fields = frameFields(details);
    this.details = signal(details);
    this.setting = signal(setting);
    this.present = signal(present);
    this.reading = signal(present);
    this.grain = this.world.grain(setting);
    const history = (names: string[]) =>
      new History(
        this.session,
        names.filter((name) => this.has(name)),
        (error) => this.fail(error),
      );
    const { band, traces, trailFields } = this.world;
    this.trail = history(["pose", "episode", ...trailFields]);
    this.traces = history([
      ...new Set(["episode", band.field, ...traces.map(({ field }) => field)]),
    ]);
  }

  get mine(): boolean {
    return mayChange(this.details.peek());
  }

  has(field: string): boolean {
    return this.fields.includes(field);
  }

  /** Keeps it all up to date until the returned function is called. */
  follow(): () => void {
    const stops = [
      effect(() => (visible.value ? this.watch() : undefined)),
      effect(() => this.coverTrail()),
      onChange(this.episode, this.refresh),
      onChange(this.running, this.refreshDetails),
      onChange(
        computed(() => this.present.value.episode),
        this.refreshDetails,
      ),
      onChange(visible, this.refresh),
      throttle(this.shown, this.reading, READING_MS),
    ];
    return () => {
      this.closed = true;
      for (const stop of stops) stop();
      this.trail.close();
      this.traces.close();
    };
  }

  /** The moment nearest to `tick` that the session has. */
  async at(tick: number): Promise<Moment> {
    const { present, details, fields } = this;
    if (tick >= present.peek().tick) return present.peek();
    const reachable = Math.max(tick, details.peek().first_tick);
    return this.session.observe({ tick: reachable, fields }).catch(async (error) => {
      if (!isForgotten(error)) throw error;
      await this.refreshDetails();
      return details.peek().first_tick > reachable ? this.at(tick) : present.peek();
    });
  }

  /** Steps on to `tick`, or to the end of the episode if that is sooner. */
  async advanceTo(tick: number, action?: number): Promise<void> {
    const { tick: at_tick } = this.present.peek();
    if (tick <= at_tick || this.ended.peek()) return;
    const fields = this.fields.filter((name) => !STEP_FIELDS.includes(name));
    const step = { session: this.session.id, ticks: tick - at_tick, action, fields };
    const reply = await client.call("session.step", step);
    if (reply.tick > this.present.peek().tick) this.present.value = { ...reply, running: false };
  }

  async pause(): Promise<void> {
    await this.session.pause();
    this.present.value = {
      ...(await this.session.observe({ fields: this.fields })),
      running: false,
    };
  }

  private readonly refreshDetails = coalesced(async () => {
    await this.guarded(async () => {
      this.details.value = await client.call("session.get", { session: this.session.id });
    });
  }, READING_MS);

  /** Reads again what frames leave out. */
  readonly refresh = coalesced(async () => {
    await this.refreshDetails();
    await this.guarded(async () => {
      const tick = this.past.peek()?.tick;
      const { scene, params } = await this.session.observe({ tick, fields: ["scene", "params"] });
      this.setting.value = { scene, params } as Setting;
    });
  });

  private watch(): () => void {
    const connection = connections.value;
    return this.session.watch({
      fields: this.fields,
      max_hz: clamp(
        Math.floor(BYTES_A_SECOND / JSON.stringify(this.present.peek()).length),
        1,
        FRAME_HZ,
      ),
      frame: (frame: Frame) => {
        if (connection !== this.connection) this.rejoin(frame);
        // A step's reply can overtake a frame.
        else if (frame.tick >= this.present.peek().tick) this.present.value = frame;
        this.connection = connection;
      },
      event: (event) => this.hear(event),
      error: (error) => this.fail(error),
    });
  }

  private hear(event: Event): void {
    if (event.event === "deleted") this.failure.value = new Error("This session has been deleted.");
    else if (event.event === "unshared")
      this.failure.value = new Error("This session is no longer shared with you.");
    else if (event.event === "changed") void this.refresh();
    else this.traces.note(event);
  }

  /** Begins again from this frame, since a daemon that restarted may have lost its last ticks. */
  private rejoin(frame: Frame): void {
    batch(() => {
      this.trail.clear();
      this.traces.clear();
      this.present.value = frame;
    });
    void this.refresh();
  }

  private coverTrail(): void {
    const { tick, episode_tick = tick } = this.shown.value;
    const reach = TRAIL_ROWS * this.grain;
    // Moving the start in strides lets a scrub reuse what was fetched.
    const start = Math.floor((tick - reach) / (reach / 4)) * (reach / 4);
    const from = Math.max(this.details.value.first_tick, tick - episode_tick, start);
    this.trail.cover(
      { from: Math.min(from, tick), to: tick, every: this.grain },
      this.present.peek(),
    );
  }

  private guarded(work: () => Promise<void>): Promise<void> | undefined {
    return this.closed ? undefined : work().catch((error) => this.fail(error));
  }

  private fail(error: unknown): void {
    if (this.closed || isError(error, "disconnected")) return; // the banner says so
    if (isForgotten(error)) void this.refreshDetails();
    else if (isError(error, "not_found", "forbidden")) this.failure.value ??= error;
    else notify(messageOf(error), true);
  }
}

/**
 * A temporary session lets go of its older episodes, and may have done so since `first_tick` was
 * read.
 */
const isForgotten = (error: unknown) =>
  isError(error, "invalid_params") && ["tick", "from", "to"].includes(error.data.field ?? "");

/** A step's reply has these unasked. */
const STEP_FIELDS = ["tick", "observation", "terminated", "truncated"];

function frameFields({ world, controller }: Details): string[] {
  const { fields } = controllerInfo(world, controller);
  return fields
    .filter(({ name, on_request }) => !on_request && name !== "tick")
    .map(({ name }) => name);
}
