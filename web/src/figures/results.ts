// Selects and pools the conditions of an experiment's summary.
import type { ExperimentCondition, ExperimentMean, ExperimentSummary } from "hebbd";

export type Value = number | boolean | string | null;
export type Coordinates = Record<string, Value>;

export interface Estimate {
  value: number;
  low: number;
  high: number;
  count: number;
  isRate: boolean;
}

export interface Group {
  /** The coordinates that its conditions were grouped by. */
  at: Coordinates;
  conditions: ExperimentCondition[];
}

const Z_95 = 1.959963984540054;

export function coordinatesOf(condition: ExperimentCondition): Coordinates {
  return condition.coordinates as Coordinates;
}

/** The coordinate that tells the variants apart. */
export function variantKey(summary: ExperimentSummary): string {
  return summary.coordinates[0] ?? "controller";
}

export function select(summary: ExperimentSummary, where: object = {}): ExperimentCondition[] {
  const wanted = Object.entries(where).filter(([name]) => summary.coordinates.includes(name));
  return summary.conditions.filter((condition) =>
    wanted.every(([name, values]) => [values].flat().includes(coordinatesOf(condition)[name])),
  );
}

/** In order of first appearance. With no names, one group holds them all. */
export function groupBy(
  conditions: ExperimentCondition[],
  ...names: (string | undefined)[]
): Group[] {
  const given = names.filter((name) => name !== undefined);
  const groups = new Map<string, Group>();
  for (const condition of conditions) {
    const values = given.map((name) => coordinatesOf(condition)[name] ?? null);
    const key = JSON.stringify(values);
    const group = groups.get(key);
    if (group) group.conditions.push(condition);
    else {
      const at = Object.fromEntries(given.map((name, index) => [name, values[index] ?? null]));
      groups.set(key, { at, conditions: [condition] });
    }
  }
  return [...groups.values()];
}

/** What lies at a path such as "dominance.light.0.3". */
export function measureAt(condition: ExperimentCondition, path: string): unknown {
  return path
    .split(".")
    .reduce<unknown>((part, key) => (part as Record<string, unknown>)?.[key], condition.measures);
}

function wilson(successes: number, count: number): Estimate {
  const centre = successes + Z_95 ** 2 / 2;
  const half = Z_95 * Math.sqrt((successes * (count - successes)) / count + Z_95 ** 2 / 4);
  const whole = count + Z_95 ** 2;
  const [low, high] = [Math.max(0, centre - half) / whole, Math.min(1, (centre + half) / whole)];
  return { value: successes / count, low, high, count, isRate: true };
}

/** Student's 95% quantile: tabled for few degrees of freedom, and then Fisher's series. */
function student(freedom: number): number {
  const tabled = [0, 12.706, 4.303, 3.182, 2.776, 2.571];
  return tabled[freedom] ?? Z_95 + (2.3723 + (2.8225 + 2.5558 / freedom) / freedom) / freedom;
}

function sum<Item>(items: Item[], term: (item: Item) => number): number {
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

/**
 * Paired conditions may have the same seeds, and then their trials are not independent. An interval
 * that pools them counts each seed once, so this is how many trials stand for one.
 */
function repeatsOf(conditions: ExperimentCondition[]): number {
  const seeds = new Set(conditions.map((condition, index) => condition.seed ?? -1 - index));
  return conditions.length / seeds.size;
}

function poolMeans(means: Mean[], repeats: number, ofPairs = false): Estimate | undefined {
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

/** Pools what `meanOf` finds in each condition that has it. */
export function poolBy(
  conditions: ExperimentCondition[],
  meanOf: (condition: ExperimentCondition) => Mean | undefined,
  ofPairs = false,
): Estimate | undefined {
  const having = conditions.filter((condition) => typeof meanOf(condition)?.count === "number");
  const means = having.flatMap((condition) => meanOf(condition) ?? []);
  return poolMeans(means, repeatsOf(having), ofPairs);
}

/** An outcome's rate or a measure's mean over all the conditions' trials. */
export function pool(conditions: ExperimentCondition[], quantity: string): Estimate | undefined {
  const having = conditions.filter((condition) => condition.outcomes[quantity]);
  if (having.length === 0) {
    return poolBy(conditions, (condition) => measureAt(condition, quantity) as Mean | undefined);
  }
  const successes = sum(having, (condition) => condition.outcomes[quantity]?.count ?? 0);
  const count = sum(having, (condition) => condition.trials);
  const repeats = repeatsOf(having);
  return { ...wilson(successes / repeats, count / repeats), count };
}

/** The same for its difference from the first variant, in a paired experiment. */
export function poolDifferences(conditions: ExperimentCondition[], quantity: string) {
  const meanOf = ({ difference }: ExperimentCondition) =>
    difference?.outcomes[quantity] ?? difference?.measures[quantity];
  return poolBy(conditions, meanOf, true);
}

export type Point = Group & Estimate;

/** The groups in which the quantity has a value. */
export function pointsOf(groups: Group[], quantity: string, estimator = pool): Point[] {
  return groups.flatMap((group) => {
    const estimate = estimator(group.conditions, quantity);
    return estimate ? [{ ...group, ...estimate }] : [];
  });
}
