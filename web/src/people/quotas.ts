import type { Usage } from "hebbd";
import { count, figure } from "../ui/format";

export const QUOTAS: Record<keyof Usage, string> = {
  sessions: "Sessions",
  running: "Running",
  experiments: "Experiments",
  calls: "Open calls",
  connections: "Connections",
  memory_bytes: "Memory",
  disk_bytes: "Disk",
};

const MIB = 2 ** 20;

/** What a number in a form is multiplied by. */
export const unitOf = (item: string) => (item.endsWith("_bytes") ? MIB : 1);

export function amount(item: string, value: number): string {
  if (unitOf(item) === 1) return count(value);
  const [size, unit] = value >= 1024 * MIB ? [value / 1024 / MIB, "GiB"] : [value / MIB, "MiB"];
  return `${figure(Number(size.toFixed(1)))} ${unit}`;
}
