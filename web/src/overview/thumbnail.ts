import { effect, type Signal, signal } from "@preact/signals";
import type { Session, SessionSummary } from "hebbd";
import { client } from "../app/connection";
import { Backdrop } from "../canvas/backdrop";
import { fit, toScreen } from "../canvas/camera";
import type { Surface } from "../canvas/canvas";
import type { Point } from "../canvas/geometry";
import { translucent } from "../canvas/palette";
import { Pen } from "../canvas/pen";
import { coalesced, throttle } from "../playback/pacing";
import { type Moment, readTrace } from "../playback/rows";
import { visible } from "../playback/visibility";
import type { Size } from "../ui/use-size";
import { pointOf, trailPath } from "../worlds/trail";
import type { Setting, World } from "../worlds/world";
import { defaultLayers, worldNamed } from "../worlds/worlds";

/** A card that is scrolled past sooner than this asks the daemon for nothing. */
const SETTLE_MS = 120;
const FRAME_HZ = 30;
const TRAIL_ROWS = 80;
const TRAIL_MS = 500;
/** The trail is coarser than a session view's by this much. */
const COARSENESS = 5;
const FIELDS = ["pose", "episode", "episode_tick", "outcome"];

/** A small live picture of a session: its scene, a stretch of trail and the robot. */
export class Thumbnail {
  /** The newest frame, at a pace that can be read. */
  readonly reading: Signal<Moment>;

  private readonly frame: Signal<Moment>;
  private readonly setting = signal<Setting | null>(null);
  private readonly session: Session;
  private readonly world: World;
  private readonly trail = signal<Moment[]>([]);
  private readonly paintedTrail = signal<Moment[]>([]);
  private readonly backdrop = new Backdrop();

  constructor(summary: SessionSummary) {
    this.session = client.session(summary.session);
    this.world = worldNamed(summary.world);
    this.frame = signal({ ...summary });
    this.reading = signal({ ...summary });
  }

  follow(): () => void {
    const settled = signal(false);
    const timer = setTimeout(() => {
      settled.value = true;
    }, SETTLE_MS);
    const watcher = {
      fields: FIELDS,
      max_hz: FRAME_HZ,
      frame: (frame: Moment) => this.take(frame),
    };
    const stopWatching = effect(() =>
      settled.value && visible.value ? this.session.watch(watcher) : undefined,
    );
    const stopReading = throttle(this.frame, this.reading, 500);
    const stopPainting = throttle(this.trail, this.paintedTrail, TRAIL_MS);
    return () => {
      clearTimeout(timer);
      stopWatching();
      stopReading();
      stopPainting();
    };
  }

  /** The scene and the trail, which change seldom. */
  readonly paint = (surface: Surface): void => {
    const setting = this.setting.value;
    if (!setting) return;
    const framing = fit(this.world.bounds(setting), surface);
    this.backdrop.paint(surface, framing, [setting], (pen) =>
      this.world.drawScene(pen, setting, defaultLayers(this.world)),
    );
    const trail = trailPath(this.paintedTrail.value, this.world.robot(setting).stride);
    Pen.draw(surface, framing, (pen) => pen.stroke(trail, translucent(pen.colours.blue, 0.8)));
  };

  /** Where the robot is in a picture of this size, if it is in it. */
  robotIn(size: Size): Point | undefined {
    const [setting, { pose }] = [this.setting.value, this.frame.value];
    if (!setting || !pose) return undefined;
    const [x, y] = toScreen(fit(this.world.bounds(setting), size), size, pointOf(pose));
    return x > 0 && y > 0 && x < size.width && y < size.height ? [x, y] : undefined;
  }

  private take(frame: Moment): void {
    const [setting, last] = [this.setting.peek(), this.trail.peek().at(-1)];
    const stopped = this.frame.peek().running && !frame.running;
    this.frame.value = frame;
    const every = setting ? COARSENESS * this.world.ticksPerPoint(setting) : 0;
    const gap = last && last.episode === frame.episode ? frame.tick - last.tick : Infinity;
    const broken = gap > 4 * every;
    if (gap >= every)
      this.trail.value = [...(broken ? [] : this.trail.peek().slice(1 - TRAIL_ROWS)), frame];
    // One that runs too fast for a trail gets it when it stops.
    if (!setting || stopped || (broken && !frame.running)) void this.load();
  }

  /** Fetches the scene, and the trail that frames did not bring. */
  private readonly load = coalesced(async () => {
    try {
      const setting =
        this.setting.peek() ??
        ((await this.session.observe({ fields: ["scene", "params"] })) as unknown as Setting);
      const { tick: to, episode_tick = 0 } = this.frame.peek();
      const every = COARSENESS * this.world.ticksPerPoint(setting);
      const from = to - every * Math.min(TRAIL_ROWS, Math.floor(episode_tick / every));
      this.setting.value = setting;
      this.trail.value = (
        await readTrace(this.session, { fields: ["pose", "episode"], from, to, every })
      ).rows;
    } catch {
      // It was deleted, or its past is out of reach: the card then has no trail.
    }
  }, 1000);
}
