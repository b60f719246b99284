import { batch, signal } from "@preact/signals";
import type { Session } from "hebbd";
import type { Colour } from "../canvas/palette";
import type { Trace } from "../worlds/world";
import { History } from "./history";

const COLOURS: Colour[] = ["orange", "sky", "vermilion", "purple"];
/** The daemon replays the session for these, so they are read less often than the rest. */
const REST_MS = 400;

const REWARD: Trace = { label: "Reward", field: "reward", colour: "green", smoothing: 15 };

/** A robot may recover by lapping the other way, which only the reward's size shows. */
const REWARD_EITHER_WAY: Trace = {
  ...REWARD,
  negative: { label: "going backwards", colour: "purple" },
};

/** The traces that a timeline has beside its world's. No frame brings their fields. */
export class Pins {
  readonly traces = signal<Trace[]>([]);
  /** The timeline decides which ticks this covers. */
  readonly history = signal<History | null>(null);
  private readonly reward: Trace;
  private rewardWasOffered = false;

  constructor(
    private readonly session: Session,
    lapsEitherWay: boolean,
    private readonly onError: (error: unknown) => void,
  ) {
    this.reward = lapsEitherWay ? REWARD_EITHER_WAY : REWARD;
  }

  has(field: string): boolean {
    return this.traces.value.some((trace) => trace.field === field);
  }

  /** When there is no colour left, the oldest trace is removed. */
  toggle(field: string, label: string): void {
    const traces = this.traces.peek();
    const others = traces.filter((trace) => trace.field !== field);
    if (others.length < traces.length) {
      this.set(others);
      return;
    }
    if (field === REWARD.field) {
      this.set([this.reward, ...traces]);
      return;
    }
    const unused = COLOURS.find((colour) => traces.every((trace) => trace.colour !== colour));
    const oldest = unused ? undefined : traces.find((trace) => trace !== this.reward);
    const colour = unused ?? oldest?.colour ?? "ink";
    this.set([...traces.filter((trace) => trace !== oldest), { field, label, colour }]);
  }

  /** Adds the reward once, so that it stays away if the user takes it off. */
  offerReward(): void {
    if (!this.rewardWasOffered && !this.has(REWARD.field))
      this.set([this.reward, ...this.traces.peek()]);
    this.rewardWasOffered = true;
  }

  close(): void {
    this.history.peek()?.close();
  }

  private set(traces: Trace[]): void {
    const fields = traces.map(({ field }) => field);
    this.close();
    batch(() => {
      this.traces.value = traces;
      this.history.value =
        fields.length > 0
          ? new History(this.session, fields, this.onError, { restMs: REST_MS })
          : null;
    });
  }
}
