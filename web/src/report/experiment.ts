// One experiment's part of a report.
import type { ExperimentSummary, ParamInfo } from "hebbd";
import { drawFigures } from "../figures/index";
import { coordinatesOf } from "../figures/results";
import { percent } from "../figures/wording";
import { words } from "../ui/format";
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
  const count = (number: number) => number.toLocaleString("en");
  const trials = done < total ? `${count(done)} of ${count(total)}` : count(done);
  const map = typeof spec.map === "string" ? `the map ${spec.map}` : "a map of its own";
  const part = shard ? ` This is shard ${shard.index}/${shard.count} alone.` : "";
  return `${trials} trials in ${count(conditions.length)} conditions, on ${map}, with seed ${seed}.${part}`;
}

export function experimentParts(summary: ExperimentSummary): Node[] {
  const hasTrials = summary.outcomes.length > 0;
  return [
    element("p", {}, summary.spec.description, hasTrials && note(provenance(summary))),
    ...drawFigures(summary),
    ...(hasTrials ? [folded("Rates of every condition", () => ratesTable(summary))] : []),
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
