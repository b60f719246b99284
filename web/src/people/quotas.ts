import type { Usage } from "hebbd";
import { capitalised, count, figure } from "../ui/format";

export const labelOf = (item: keyof Usage) => capitalised(item.replace("_bytes", ""));

const MIB = 2 ** 20;

/** What a number in a form is multiplied by. */
export const unitOf = (item: string) => (item.endsWith("_bytes") ? MIB : 1);

export function amount(item: string, value: number): string {
  if (unitOf(item) === 1) return count(value);
  const [size, unit] = value >= 1024 * MIB ? [value / 1024 / MIB, "GiB"] : [value / MIB, "MiB"];
  return `${figure(Number(size.toFixed(1)))} ${unit}`;
}
