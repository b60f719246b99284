import type { Moment } from "../playback/rows";
import { count } from "../ui/format";

export interface Divergence {
  /** Of the episode. */
  tick: number;
  line: number;
  attribute: string | null;
  message: string;
}

export const divergenceIn = (moment: Moment) => (moment.divergence ?? null) as Divergence | null;

/** When it happened and why. The daemon's message begins with the line and the tick. */
export const accountOf = ({ tick, message }: Divergence) =>
  `at tick ${count(tick)} of the episode: ${message.replace(/^[^:]*: /, "")}.`;
