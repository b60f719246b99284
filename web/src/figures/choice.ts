// Which figures an experiment gets: its spec's, and one for each axis that those leave out.
import type { ExperimentFigure, ExperimentSummary } from "hebbd";
import { everDiffers, hasVariants, pool, variantKey } from "./results";
import { coordinateName } from "./wording";

/**
 * The outcome that counts as success. A goal shows in the scenes only once the experiment has
 * ended.
 */
export function mainOutcome({ outcomes, conditions, scenes }: ExperimentSummary): string {
  const seen = outcomes.filter((outcome) => pool(conditions, outcome)?.value);
  if (seen.includes("success") || scenes?.some((scene) => "goal" in scene)) return "success";
  return (scenes ? undefined : seen[0]) ?? outcomes[0] ?? "";
}

/**
 * A figure of differences and one of curves, where those apply and the spec has none of its own.
 */
function comparisons(summary: ExperimentSummary, of: string): ExperimentFigure[] {
  const { variants = [], axes = {}, paired, curves, figures = [] } = summary.spec;
  const lacks = (kind: string) => !figures.some((figure) => figure.kind === kind);
  // An axis with more values than there are colours, such as one of tracks, is pooled.
  const short = Object.entries(axes).flatMap(([name, values]) =>
    Array.isArray(values) && values.length > 1 && values.length <= 7 ? [name] : [],
  );
  const chosen: ExperimentFigure[] = [];
  if (paired && hasVariants(summary) && lacks("differences")) {
    const title = `The difference from ${variants[0]?.name}, on the same seeds`;
    // Rules that all end alike may still differ, as in their laps.
    const measure = Object.keys(summary.measures).find((name) =>
      everDiffers(summary.conditions, name),
    );
    chosen.push({ kind: "differences", title, of: measure ? [of, measure] : of, by: short[0] });
  }
  if (curves && lacks("curve")) {
    const [by, y] = hasVariants(summary) ? [variantKey(summary), short[0]] : short;
    chosen.push({ kind: "curve", title: "Means over time, with their 95% intervals", by, y });
  }
  return chosen;
}

/** Ends the title of a figure that does not tell the values of these axes apart. */
function averagedOver(axes: string[]): string {
  return axes.length > 0 ? `, averaged over ${axes.map(coordinateName).join(" and ")}` : "";
}

export function chooseFigures(summary: ExperimentSummary): ExperimentFigure[] {
  const given = summary.spec.figures ?? [];
  const of = mainOutcome(summary);
  const by = hasVariants(summary) ? variantKey(summary) : undefined;
  const axes = Object.keys(summary.spec.axes ?? {}).filter(
    (axis) =>
      !given.some(({ x, y, by, where = {} }) => [x, y, by, ...Object.keys(where)].includes(axis)),
  );
  const [y, x] = axes.slice(-2);
  // A rule that never has the main outcome may still do better at some values, as in its laps.
  const measure = Object.keys(summary.measures).find((name) => pool(summary.conditions, name));
  const shown = measure ? [of, measure] : of;
  const sweeps = axes.map((axis): ExperimentFigure => {
    const others = axes.filter((other) => other !== axis);
    const title = `The effect of ${coordinateName(axis)}${averagedOver(others)}`;
    return { kind: "lines", title, of: shown, x: axis, by };
  });
  if (x && y) {
    const title = `The effect of ${coordinateName(x)} and ${coordinateName(y)} together`;
    sweeps.push({ kind: "heatmap", title, of: shown, x, y, by: by ?? axes.at(-3) });
  }
  if (given.length > 0) return [...given, ...comparisons(summary, of), ...sweeps];
  const pooled = averagedOver(axes.filter((axis) => axis !== variantKey(summary)));
  return [
    { kind: "outcomes", title: `How the trials ended${pooled}` },
    { kind: "intervals", title: `Rates with their 95% intervals${pooled}`, of },
    ...comparisons(summary, of),
    ...sweeps,
    { kind: "paths", title: "The first trial of each outcome" },
  ];
}
