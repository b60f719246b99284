import type { SessionSummary } from "hebbd";
import { words } from "../ui/format";

export const titleOf = ({ name, controller, world }: SessionSummary) =>
  name || `${controller} in the ${world}`;

export function stateOf({
  running,
  outcome,
}: {
  running?: unknown;
  outcome?: string | null;
}): string {
  return outcome ? words(outcome) : running ? "running" : "paused";
}

/** Safe on every file system, as a session's name is not. */
export const fileNameOf = ({ world, session }: SessionSummary) => `${world}-${session}`;
