import type { ExperimentStatus, ExperimentSummary } from "hebbd";

export const nameOf = ({ name, world }: ExperimentStatus) => name || `A sweep in the ${world}`;

export function conditionName({ conditions }: ExperimentSummary, index: number): string {
  const coordinates = Object.entries(conditions[index]?.coordinates ?? {}).filter(
    ([, value]) => value !== null,
  );
  const parts = coordinates.map(([name, value]) =>
    typeof value === "string" ? value : `${name} ${value}`,
  );
  // A variant's name often says its controller already.
  return parts
    .filter((part, at) => at === 0 || !parts[0]?.toLowerCase().includes(part))
    .join(" · ");
}
