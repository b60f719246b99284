// Selects and pools the conditions of an experiment's summary.
import type { ExperimentCondition, ExperimentSummary } from "hebbd";
import { type Estimate, type Mean, poolMeans, sum, wilson } from "./intervals";

export type Value = number | boolean | string | null;
export type Coordinates = Record<string, Value>;

export interface Group {
  /** The coordinates that its conditions were grouped by. */
  at: Coordinates;
  conditions: ExperimentCondition[];
}

export function coordinatesOf(condition: ExperimentCondition): Coordinates {
  return condition.coordinates as Coordinates;
}

export const hasVariants = ({ spec }: ExperimentSummary) => (spec.variants?.length ?? 0) > 1;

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

/**
 * How many of these conditions share each seed. Paired conditions have the same seeds, so their
 * trials are not independent, and an interval that pools them counts each seed only once.
 */
function repeatsOf(conditions: ExperimentCondition[]): number {
  const seeds = new Set(conditions.map((condition, index) => condition.seed ?? -1 - index));
  return conditions.length / seeds.size;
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

/** In a paired experiment, the condition's outcome or measure minus the first variant's. */
export const differenceOf = ({ difference }: ExperimentCondition, quantity: string) =>
  difference?.outcomes[quantity] ?? difference?.measures[quantity];

/** Whether the quantity differed from the first variant's in any pair of trials. */
export const everDiffers = (conditions: ExperimentCondition[], quantity: string) =>
  conditions.some((each) => differenceOf(each, quantity)?.min || differenceOf(each, quantity)?.max);

/** As `pool`, for the difference from the first variant. */
export function poolDifferences(conditions: ExperimentCondition[], quantity: string) {
  return poolBy(conditions, (condition) => differenceOf(condition, quantity), true);
}

export type Point = Group & Estimate;

/** The groups in which the quantity has a value. */
export function pointsOf(groups: Group[], quantity: string, estimator = pool): Point[] {
  return groups.flatMap((group) => {
    const estimate = estimator(group.conditions, quantity);
    return estimate ? [{ ...group, ...estimate }] : [];
  });
}
