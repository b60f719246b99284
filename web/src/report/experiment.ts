// One experiment's part of a report.
import type { ExperimentMean, ExperimentSummary, ParamInfo } from "hebbd";
import { drawFigures } from "../figures/index";
import { coordinatesOf, differenceOf, everDiffers } from "../figures/results";
import { percent, rounded } from "../figures/wording";
import { count, mapName, words } from "../ui/format";
import { element, folded, note, table } from "./elements";

function ratesTable({ coordinates, conditions, outcomes }: ExperimentSummary): HTMLElement {
  const seen = outcomes.filter((name) => conditions.some((one) => one.outcomes[name]?.count));
  const rows = conditions.map((condition) => [
    ...coordinates.map((name) => String(coordinatesOf(condition)[name] ?? "")),
    String(condition.trials),
    ...seen.map((name) => {
      const rate = condition.outcomes[name];
      if (!rate) return "";
      const paper = rate.paper === undefined ? "" : `; the paper's is ${percent(rate.paper)}`;
      const interval = note(`${percent(rate.low)} to ${percent(rate.high)}${paper}`);
      return element("span", {}, percent(rate.rate), interval);
    }),
  ]);
  return table([...coordinates, "trials", ...seen].map(words), rows);
}

function differenceCell(difference?: ExperimentMean) {
  if (!difference) return "";
  const { mean, low, high, is_rate } = difference;
  const signed = (value: number) =>
    (value > 0 ? "+" : "") + (is_rate ? (100 * value).toFixed(1) : rounded(value));
  const interval = low !== undefined && high !== undefined && `${signed(low)} to ${signed(high)}`;
  return element("span", {}, signed(mean) + (is_rate ? " points" : ""), interval && note(interval));
}

/** It has the first outcome, and every other outcome or measure that ever differed. */
function differencesTable({ coordinates, conditions, outcomes, measures }: ExperimentSummary) {
  const later = conditions.filter((condition) => condition.difference);
  const shown = [...outcomes, ...Object.keys(measures)].filter(
    (name, index) => index === 0 || everDiffers(later, name),
  );
  const rows = later.map((condition) => [
    ...coordinates.map((name) => String(coordinatesOf(condition)[name] ?? "")),
    ...shown.map((name) => differenceCell(differenceOf(condition, name))),
  ]);
  return table([...coordinates, ...shown].map(words), rows);
}

export function constantsTable(constants: ParamInfo[]): HTMLElement {
  const order = ["changed", "fitted", "assumed"];
  const rows = constants
    .toSorted((a, b) => order.indexOf(a.source) - order.indexOf(b.source))
    .map(({ name, default: value, unit, source, meaning }) => [
      element("code", {}, name),
      `${value ?? "unset"} ${unit ?? ""}`,
      source,
      meaning,
    ]);
  return table(["parameter", "default", "source", "meaning"], rows);
}

function provenance({ done, total, seed, shard, spec, conditions }: ExperimentSummary): string {
  const trials = done < total ? `${count(done)} of ${count(total)}` : count(done);
  const part = shard ? ` This is shard ${shard.index}/${shard.count} alone.` : "";
  return `${trials} trials in ${count(conditions.length)} conditions, on ${mapName(spec.map)}, with seed ${seed}.${part}`;
}

export function experimentParts(summary: ExperimentSummary): Node[] {
  const hasTrials = summary.outcomes.length > 0;
  const hasDifferences = summary.conditions.some((condition) => condition.difference);
  const differences = `Differences from ${summary.spec.variants?.[0]?.name} in every condition`;
  return [
    element("p", {}, summary.spec.description, hasTrials && note(provenance(summary))),
    ...drawFigures(summary),
    ...(hasTrials ? [folded("Rates of every condition", () => ratesTable(summary))] : []),
    ...(hasDifferences ? [folded(differences, () => differencesTable(summary))] : []),
  ];
}

export function experimentReport(summary: ExperimentSummary): Node[] {
  const spec = () => element("pre", {}, JSON.stringify(summary.spec, null, 2));
  return [
    ...experimentParts(summary),
    folded("Constants that are assumed, fitted or changed", () =>
      constantsTable(summary.constants),
    ),
    folded("The resolved spec", spec),
  ];
}
