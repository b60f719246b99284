import { batch, computed, effect, type Signal, signal } from "@preact/signals";
import {
  type Client,
  type ControllerInfo,
  type Event,
  type Frame,
  isError,
  type ResultOf,
  type Session,
} from "hebbd";
import { connections, getSession, mayChange } from "../app/connection";
import { clamp } from "../canvas/geometry";
import { messageOf, notify } from "../ui/notices";
import type { Setting, World } from "../worlds/world";
import { worldNamed } from "../worlds/worlds";
import { History } from "./history";
import { coalesced, onChange, READING_MS, throttle } from "./pacing";
import { Pins } from "./pins";
import { between, type Moment } from "./rows";
import { visible } from "./visibility";

export type Details = ResultOf<"session.get">;

/** Enough for the whole of a maze trial. */
const TRAIL_ROWS = 7000;
/** A little over a screen's 60, so that a frame that is slightly late leaves no refresh empty. */
const FRAME_HZ = 66;
/** Very large frames come less often. */
const BYTES_A_SECOND = 3e6;
/** A network of more than this many bytes is left out of frames, and read apart from them. */
const LARGE_NETWORK = 10_000;

const STALL_POLL_MS = 2000;

/** The events after which the parameters may be different. */
export const CHANGES = ["changed", "scheduled"];

/** One session as the page knows it: its present, the moment on show, and its history. */
export class Playback {
  readonly session: Session;
  readonly world: World;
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
  /** The timeline decides which ticks this covers. */
  readonly traces: History;
  readonly pins: Pins;
  /** Ticks from one point of the trail to the next. */
  readonly ticksPerPoint: number;

  private readonly fields: string[];
  private readonly episode = computed(() => this.shown.value.episode);
  /**
   * A key that changes whenever the parameters on show may have changed. Outside the ticks that the
   * traces cover, no mark tells of a change, so there each tick has a key of its own.
   */
  private readonly paramsKey = computed(() => {
    const [covered, { tick }] = [this.traces.covered.value, this.reading.value];
    const marks = between(this.traces.marks, 0, tick);
    const lastChange = marks.findLast(({ event }) => CHANGES.includes(event))?.tick;
    if (!this.past.value) return `the present, after ${lastChange}`;
    if (!covered || tick < covered.from || tick > covered.to) return `at ${tick}`;
    return `from ${covered.from}, after ${lastChange}`;
  });
  private connection = connections.peek();
  private closed = false;

  static async load(id: string): Promise<Playback> {
    const [details, via] = await getSession(id);
    const controller = await controllerOf(via.session(id));
    const fields = [...frameFields(controller), "scene", "params"];
    const { scene, params, ...first } = await via.call("session.observe", { session: id, fields });
    const present = { ...first, running: details.running };
    return new Playback(via, controller, details, { scene, params } as Setting, present);
  }

  private constructor(
    /** The connection that can see it. */
    readonly via: Client,
    readonly controller: ControllerInfo,
    details: Details,
    setting: Setting,
    present: Moment,
  ) {
    this.session = via.session(details.session);
    this.world = worldNamed(details.world);
    this.fields = frameFields(controller);
    this.details = signal(details);
    this.setting = signal(setting);
    this.present = signal(present);
    this.reading = signal(present);
    this.ticksPerPoint = this.world.ticksPerPoint(setting);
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
    const lapsEitherWay = this.world.lapsEitherWay?.(setting) ?? false;
    this.pins = new Pins(this.session, lapsEitherWay, (error) => this.fail(error));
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
      onChange(this.paramsKey, this.refresh),
      this.setting.subscribe((setting) => this.offerReward(setting)),
      onChange(this.running, this.refreshDetails),
      onChange(
        computed(() => this.present.value.episode),
        this.refreshDetails,
      ),
      onChange(visible, this.refresh),
      this.pollWhileStalled(),
      throttle(this.shown, this.reading, READING_MS),
    ];
    return () => {
      this.closed = true;
      for (const stop of stops) stop();
      this.trail.close();
      this.traces.close();
      this.pins.close();
    };
  }

  /** The moment nearest to `tick` that the session has. */
  async at(tick: number): Promise<Moment> {
    const { present, details, fields } = this;
    if (tick >= present.peek().tick) return present.peek();
    const reachable = Math.max(tick, details.peek().first_tick);
    return this.session.observe({ tick: reachable, fields }).catch(async (error) => {
      // Before a fork, another controller may have had other fields.
      if (isError(error, "invalid_params") && error.data.field === "fields")
        return this.session.observe({ tick: reachable });
      if (!isForgotten(error)) throw error;
      await this.refreshDetails();
      return details.peek().first_tick > reachable ? this.at(tick) : present.peek();
    });
  }

  /** Steps on to `tick`, or to the end of the episode if that is sooner. */
  async advanceTo(tick: number, action?: number[]): Promise<void> {
    const { tick: at_tick } = this.present.peek();
    if (tick <= at_tick || this.ended.peek()) return;
    const fields = this.fields.filter((name) => !STEP_FIELDS.includes(name));
    const step = { session: this.session.id, ticks: tick - at_tick, action, fields };
    const reply = await this.via.call("session.step", step);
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
      this.details.value = await this.via.call("session.get", { session: this.session.id });
    });
  }, READING_MS);

  /** Reads again what frames leave out. */
  readonly refresh = coalesced(async () => {
    await this.refreshDetails();
    await this.guarded(async () => {
      const tick = this.past.peek()?.tick;
      const { params } = await this.session.observe({ tick, fields: ["params"] });
      // A scene may be large, and changes only with the parameters.
      if (JSON.stringify(params) === JSON.stringify(this.setting.peek().params)) return;
      const { scene } = await this.session.observe({ tick, fields: ["scene"] });
      this.setting.value = { scene, params } as Setting;
    });
  });

  /** A full disk stops a run without pausing it, and no frame says so. */
  private pollWhileStalled(): () => void {
    let before: Moment | undefined;
    const timer = setInterval(() => {
      const isStill = this.running.peek() && this.present.peek() === before;
      before = this.present.peek();
      if (visible.peek() && (isStill || this.details.peek().paused_by)) void this.refreshDetails();
    }, STALL_POLL_MS);
    return () => clearInterval(timer);
  }

  private watch(): () => void {
    const connection = connections.value;
    const networkBytes = bytesOf(this.present.peek().network);
    const apart = networkBytes > LARGE_NETWORK;
    const frameBytes = bytesOf(this.present.peek()) - (apart ? networkBytes : 0);
    const readNetwork = coalesced(
      async () => {
        await this.guarded(async () => {
          const { network } = await this.session.observe({ fields: ["network"] });
          this.present.value = { ...this.present.peek(), network };
        });
      },
      Math.max(2 * READING_MS, (3000 * networkBytes) / BYTES_A_SECOND),
    );
    return this.session.watch({
      fields: this.fields.filter((name) => !apart || name !== "network"),
      max_hz: clamp(Math.floor(BYTES_A_SECOND / frameBytes), 1, FRAME_HZ),
      frame: (sent: Frame) => {
        const frame = apart ? { ...sent, network: this.present.peek().network } : sent;
        if (apart) void readNetwork();
        if (connection !== this.connection) this.rejoin(frame);
        // A step's reply can arrive before an older frame.
        else if (frame.tick >= this.present.peek().tick) this.present.value = frame;
        this.connection = connection;
      },
      event: (event) => this.onEvent(event),
      error: (error) => this.fail(error),
    });
  }

  private onEvent(event: Event): void {
    if (event.event === "deleted") this.failure.value = new Error("This session has been deleted.");
    else if (event.event === "unshared")
      this.failure.value = new Error("This session is no longer shared with you.");
    else this.traces.note(event);
    if (CHANGES.includes(event.event)) void this.refresh();
  }

  /** The reward shows whether a rule learns, and whether a damaged robot recovers. */
  private offerReward(setting: Setting): void {
    const matters = this.controller.rule || this.world.damageIn(setting).length > 0;
    if (matters && this.world.hasSteadyReward) this.pins.offerReward();
  }

  /** Begins again from this frame, since a daemon that restarted may have lost its last ticks. */
  private rejoin(frame: Frame): void {
    batch(() => {
      this.trail.clear();
      this.traces.clear();
      this.pins.history.peek()?.clear();
      this.present.value = frame;
    });
    void this.refresh();
  }

  private coverTrail(): void {
    const { tick, episode_tick = tick } = this.shown.value;
    const span = TRAIL_ROWS * this.ticksPerPoint;
    // Moving the start in strides lets a scrub reuse what was fetched.
    const start = Math.floor((tick - span) / (span / 4)) * (span / 4);
    const from = Math.max(this.details.value.first_tick, tick - episode_tick, start);
    this.trail.cover(
      { from: Math.min(from, tick), to: tick, every: this.ticksPerPoint },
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
 * A temporary session drops its older episodes, and may have done so since `first_tick` was
 * read.
 */
const isForgotten = (error: unknown) =>
  isError(error, "invalid_params") && ["tick", "from", "to"].includes(error.data.field ?? "");

const bytesOf = (value: unknown) => JSON.stringify(value ?? null).length;

/** A step's reply always has these. */
const STEP_FIELDS = ["tick", "observation", "terminated", "truncated"];

/** A rule's network may be very large, so its figures read the parts that they show. */
function frameFields({ fields, rule }: ControllerInfo): string[] {
  const apart = rule ? ["tick", "network"] : ["tick"];
  return fields
    .filter(({ name, on_request }) => !on_request && !apart.includes(name))
    .map(({ name }) => name);
}

export async function controllerOf(session: Session): Promise<ControllerInfo> {
  return (await session.observe({ fields: ["controller_info"] })).controller_info as ControllerInfo;
}
