// Which figures an experiment gets: its spec's, and one for each axis that those leave out.
import type { ExperimentFigure, ExperimentSummary } from "hebbd";
import { words } from "../ui/format";
import { pool, variantKey } from "./results";

/** The outcome that the trials were after. Only a finished experiment's scenes can show a goal. */
export function mainOutcome({ outcomes, conditions, scenes }: ExperimentSummary): string {
  const seen = outcomes.filter((outcome) => pool(conditions, outcome)?.value);
  if (seen.includes("success") || scenes?.some((scene) => "goal" in scene)) return "success";
  return (scenes ? undefined : seen[0]) ?? outcomes[0] ?? "";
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
