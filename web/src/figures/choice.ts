// Which figures an experiment gets: its spec's, and one for each axis that those leave out.
import type { ExperimentFigure, ExperimentSummary } from "hebbd";
import { words } from "../ui/format";
import { pool, variantKey } from "./results";

/** The first outcome that any trial had. */
export function mainOutcome(summary: ExperimentSummary): string {
  const seen = summary.outcomes.filter((outcome) => pool(summary.conditions, outcome)?.value);
  return (seen.includes("success") ? "success" : summary.outcomes[0]) ?? "";
}

export function chooseFigures(summary: ExperimentSummary): ExperimentFigure[] {
  const given = summary.spec.figures ?? [];
  const of = mainOutcome(summary);
  const by = (summary.spec.variants?.length ?? 0) > 1 ? variantKey(summary) : undefined;
  const axes = Object.keys(summary.spec.axes ?? {}).filter(
    (axis) =>
      !given.some(({ x, y, by, where = {} }) => [x, y, by, ...Object.keys(where)].includes(axis)),
  );
  const [y, x] = axes.slice(-2);
  const sweeps = axes.map(
    (axis): ExperimentFigure => ({
      kind: "lines",
      title: `Share of trials against ${words(axis)}`,
      of,
      x: axis,
      by,
    }),
  );
  if (x && y) {
    const title = `Share of trials over ${words(x)} and ${words(y)}`;
    sweeps.push({ kind: "heatmap", title, of, x, y, by: by ?? axes.at(-3) });
  }
  if (given.length > 0) return [...given, ...sweeps];
  return [
    { kind: "outcomes", title: "How the trials ended" },
    { kind: "intervals", title: "Rates with their 95% intervals", of },
    ...sweeps,
    { kind: "paths", title: "The first trial of each outcome" },
  ];
}
