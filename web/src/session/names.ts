import type { SessionSummary } from "hebbd";
import { words } from "../ui/format";

export const titleOf = ({ name, controller, world }: SessionSummary) =>
  name || `${controller} in the ${world}`;

const NAME_LENGTH = 200;

/** A name that the daemon accepts: as much of `stem` as leaves room for `ending`. */
export const shortened = (stem: string, ending = "") =>
  [...stem].slice(0, NAME_LENGTH - ending.length).join("") + ending;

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
