import { signal } from "@preact/signals";
import type { Session } from "hebbd";
import { coalesced } from "./pacing";
import { between, type Mark, type Moment, readTrace } from "./rows";

/** Frames that are this many rows apart, or nearer, are used in place of a trace. */
const WIDEST_GAP = 4;
const REST_MS = 80;
/** A connection's calls on a session wait their turn, so a trace is read in slices this long. */
const SLICE_MS = 250;
const LEAST_SLICE_TICKS = 8192;

interface TraceRange {
  from: number;
  to: number;
  every: number;
}

/**
 * Samples of some fields over a stretch of a session's past. While frames come often enough they
 * supply the samples, so that a viewer costs the daemon no replay.
 */
export class History {
  /**
   * The first and last ticks that were covered. Reading it tracks changes to `rows` and `marks`.
   */
  readonly covered = signal<TraceRange | null>(null);
  rows: Moment[] = [];
  marks: Mark[] = [];

  private wanted: TraceRange | null = null;
  private readonly fetch: () => Promise<void>;
  private sliceTicks = LEAST_SLICE_TICKS;

  constructor(
    private readonly session: Session,
    private readonly fields: string[],
    private readonly onError: (error: unknown) => void,
    /** For fields that frames lack: every sample comes from a trace, and no event does. */
    private readonly traced?: { restMs: number },
  ) {
    this.fetch = coalesced(() => this.fetchSlice(), traced?.restMs ?? REST_MS);
  }

  /** Asks for a sample about `every` so many ticks. `present` is the newest frame. */
  cover(wanted: TraceRange, present: Moment): void {
    this.wanted = wanted;
    const covered = this.covered.peek();
    if (!covered || !extendsTo(covered, wanted)) return void this.fetch();
    if (wanted.to <= covered.to) return;
    if (this.traced) return void this.fetch();
    const gap = present.tick - (this.rows.at(-1)?.tick ?? -Infinity);
    if (wanted.to !== present.tick || gap > WIDEST_GAP * wanted.every) return void this.fetch();
    if (gap < wanted.every) return;
    const row = Object.fromEntries(this.fields.map((name) => [name, present[name]]));
    this.add(wanted, [{ ...row, tick: present.tick }], []);
  }

  /** Takes an event as it happens. */
  note({ tick, event }: Mark): void {
    const [wanted, covered] = [this.wanted, this.covered.peek()];
    if (!wanted || tick > wanted.to + WIDEST_GAP * wanted.every) return; // a trace will bring it
    this.marks = merged(this.marks, [{ tick, event }]);
    this.covered.value = covered && { ...covered };
  }

  clear(): void {
    this.rows = [];
    this.marks = [];
    this.covered.value = null;
  }

  close(): void {
    this.wanted = null;
  }

  private async fetchSlice(): Promise<void> {
    const [wanted, covered] = [this.wanted, this.covered.peek()];
    if (!wanted) return;
    const extending = covered !== null && extendsTo(covered, wanted);
    if (extending && wanted.to <= covered.to) return;
    const from = extending
      ? Math.min(covered.to, this.rows.at(-1)?.tick ?? covered.to)
      : wanted.from;
    const slice = {
      ...wanted,
      to: Math.min(wanted.to, from + Math.max(this.sliceTicks, wanted.every)),
    };
    try {
      const { rows, marks } = await this.read({ ...slice, from });
      if (extending && !this.covered.peek()) return;
      const heardMeanwhile = between(this.marks, wanted.to + 1, Infinity);
      if (!extending) this.clear();
      this.add(slice, rows, [...marks, ...heardMeanwhile]);
      if (slice.to < wanted.to) void this.fetch();
    } catch (error) {
      this.onError(error);
    }
  }

  private async read(slice: TraceRange) {
    const began = performance.now();
    const trace = await readTrace(this.session, {
      ...slice,
      fields: this.fields,
      events: !this.traced,
    });
    const ticks = slice.to - slice.from;
    const fitting = Math.round((ticks * SLICE_MS) / (performance.now() - began + 1));
    if (ticks >= LEAST_SLICE_TICKS) this.sliceTicks = Math.max(fitting, LEAST_SLICE_TICKS);
    return trace;
  }

  private add(wanted: TraceRange, rows: Moment[], marks: Mark[]): void {
    const covered = this.covered.peek() ?? wanted;
    // A row that was the last had no move after it yet, and so no reward.
    if (this.traced && rows[0]?.tick === this.rows.at(-1)?.tick) this.rows.pop();
    const last = this.rows.at(-1)?.tick ?? -1;
    for (const row of rows) if (row.tick > last) this.rows.push(row);
    if (marks.length > 0) this.marks = merged(this.marks, marks);
    if (wanted.every > covered.every) this.rows = thinned(this.rows, wanted.every);
    if (wanted.from > covered.from) {
      this.rows = between(this.rows, wanted.from, Infinity);
      this.marks = between(this.marks, wanted.from, Infinity);
    }
    this.covered.value = {
      from: Math.max(wanted.from, covered.from),
      to: Math.max(wanted.to, covered.to),
      every: Math.max(wanted.every, covered.every),
    };
  }
}

const extendsTo = (covered: TraceRange, wanted: TraceRange) =>
  covered.from <= wanted.from && wanted.from <= covered.to && covered.every <= wanted.every;

function thinned(rows: Moment[], every: number): Moment[] {
  let last = -Infinity;
  return rows.filter(({ tick }) => {
    if (tick - last < every) return false;
    last = tick;
    return true;
  });
}

/** An event may come both live and in a trace. */
function merged(old: Mark[], fresh: Mark[]): Mark[] {
  const since = fresh[0]?.tick ?? Infinity;
  const recent = [...between(old, since, Infinity), ...fresh];
  const distinct = new Map(recent.map((mark) => [`${mark.tick} ${mark.event}`, mark]));
  return [...between(old, 0, since - 1), ...[...distinct.values()].sort((a, b) => a.tick - b.tick)];
}
