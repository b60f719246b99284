import { remembered } from "../app/preferences";

/** The world and the map in which the rule editor checks and runs its text. */
export interface WorldChoice {
  world: string;
  map?: string;
}

export const worldChoice = remembered<WorldChoice>(
  "rule site",
  { world: "maze" },
  "sessionStorage",
);
