// Estimates with their 95% intervals.
import type { ExperimentMean } from "hebbd";

export interface Estimate {
  value: number;
  low: number;
  high: number;
  count: number;
  isRate: boolean;
}

const Z_95 = 1.959963984540054;

/** Wilson's score interval for a rate. */
export function wilson(successes: number, count: number): Estimate {
  const centre = successes + Z_95 ** 2 / 2;
  const half = Z_95 * Math.sqrt((successes * (count - successes)) / count + Z_95 ** 2 / 4);
  const whole = count + Z_95 ** 2;
  const [low, high] = [Math.max(0, centre - half) / whole, Math.min(1, (centre + half) / whole)];
  return { value: successes / count, low, high, count, isRate: true };
}

/** Student's 95% quantile: from a table for few degrees of freedom, and then Fisher's series. */
function student(freedom: number): number {
  const tabled = [0, 12.706, 4.303, 3.182, 2.776, 2.571];
  return tabled[freedom] ?? Z_95 + (2.3723 + (2.8225 + 2.5558 / freedom) / freedom) / freedom;
}

export function sum<Item>(items: Item[], term: (item: Item) => number): number {
  return items.reduce((total, item) => total + term(item), 0);
}

/** Tango's score interval, from the pairs in which only one of the two succeeded. */
function tango(gains: number, losses: number, pairs: number): Estimate {
  const floor = (up: number, down: number) => {
    let [low, high] = [-1, (up - down) / pairs];
    while (high - low > 1e-7) {
      const middle = (low + high) / 2;
      const linear = (2 * pairs - up + down) * middle - up - down;
      const root = Math.sqrt(Math.max(0, linear ** 2 + 8 * pairs * down * middle * (1 - middle)));
      const variance = (root - linear) / 2 + pairs * middle * (1 - middle);
      if (up - down - pairs * middle > Z_95 * Math.sqrt(Math.max(0, variance))) low = middle;
      else high = middle;
    }
    return low;
  };
  const [low, high] = [floor(gains, losses), -floor(losses, gains)];
  return { value: (gains - losses) / pairs, low, high, count: pairs, isRate: true };
}

export type Mean = Pick<ExperimentMean, "count" | "mean" | "sd" | "low" | "high" | "is_rate">;

/** One estimate from several means. `repeats` is how many of their trials share each seed. */
export function poolMeans(means: Mean[], repeats: number, ofPairs = false): Estimate | undefined {
  const [first] = means;
  if (!first) return undefined;
  const count = sum(means, (part) => part.count);
  const value = sum(means, (part) => part.mean * part.count) / count;
  const squares = sum(
    means,
    (part) => (part.count - 1) * part.sd ** 2 + part.count * (part.mean - value) ** 2,
  );
  const seeds = count / repeats;
  if (first.is_rate && ofPairs) {
    const net = Math.round(value * count) / repeats;
    const unequal = Math.round(squares + count * value ** 2) / repeats;
    return { ...tango((unequal + net) / 2, (unequal - net) / 2, seeds), count };
  }
  if (first.is_rate) return { ...wilson(Math.round(value * count) / repeats, seeds), count };
  if (means.length === 1) {
    return { value, low: first.low ?? value, high: first.high ?? value, count, isRate: false };
  }
  const freedom = Math.max(0, Math.floor(seeds) - 1);
  const half = student(freedom) * Math.sqrt(squares / (count - 1) / seeds);
  return { value, low: value - half, high: value + half, count, isRate: false };
}
