import type { Observation, ParamsOf, Session } from "hebbd";

/** A session at one tick: a frame, an observation or a row of a trace. */
export type Moment = Observation;

export interface Mark {
  tick: number;
  event: string;
}

/** Reads every page of a trace, as rows. */
export async function readTrace(
  session: Session,
  options: Omit<ParamsOf<"session.trace">, "session">,
): Promise<{ rows: Moment[]; marks: Mark[] }> {
  const rows: Moment[] = [];
  const marks: Mark[] = [];
  for await (const { tick: ticks, next: _, events, ...columns } of session.trace(options)) {
    const named = Object.entries(columns) as [string, unknown[]][];
    for (const [index, tick] of ticks.entries()) {
      const row: Moment = { tick };
      for (const [name, column] of named) row[name] = column[index];
      rows.push(row);
    }
    for (const mark of events ?? []) marks.push(mark);
  }
  return { rows, marks };
}

/** How many of these, in order of tick, are at or before `tick`. */
function countUpTo(rows: readonly { tick: number }[], tick: number): number {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((rows[middle]?.tick ?? 0) <= tick) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function between<Row extends { tick: number }>(
  rows: readonly Row[],
  from: number,
  to: number,
): Row[] {
  return rows.slice(countUpTo(rows, from - 1), countUpTo(rows, to));
}
