import type { ExperimentStatus, ExperimentSummary } from "hebbd";

export const nameOf = ({ name, world }: ExperimentStatus) => name || `A sweep in the ${world}`;

export function conditionName({ conditions }: ExperimentSummary, index: number): string {
  const coordinates = Object.entries(conditions[index]?.coordinates ?? {}).filter(
    ([, value]) => value !== null,
  );
  return coordinates
    .map(([name, value]) => (typeof value === "string" ? value : `${name} ${value}`))
    .join(" · ");
}
