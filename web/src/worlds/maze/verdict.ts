import { figure, plural } from "../../ui/format";
import type { MazeFields, MazeParams } from "./fields";

/** What happened in an episode that is over. */
export function verdictOf(fields: MazeFields, params: MazeParams): string {
  const { outcome, outcome_reason, truncated, laps, detours } = fields;
  switch (outcome_reason) {
    case "enough_laps":
      return detours > 0
        ? "It drove its laps without crashing, but took a detour."
        : "It stayed on the short route in every lap, with no help.";
    case "reached_goal":
      return "It reached the goal.";
    case "crashed":
      if (truncated)
        return "It kept driving after it touched a wall. Any contact makes the outcome a failure.";
      return outcome === "immediate_failure"
        ? "It crashed almost as soon as it drove alone."
        : "It crashed into a wall.";
    case "crashed_in_training":
      return "It crashed in training, before it drove alone.";
    case "stalled":
      return `It never got ${figure(params.escape_distance)} units away from where it was released.`;
    case "too_few_laps": {
      const needed = detours > 0 ? params.detour_laps : params.optimal_laps;
      return `It never crashed, but time ran out after ${plural(laps, "forward lap")}, and it needed ${needed}.`;
    }
    case "goal_not_reached":
      return "Time ran out before it reached the goal.";
    case "diverged":
      return "Its rule diverged, so it could not go on.";
    case "time_limit":
      return "Time ran out. This map has no laps or goal to judge it by.";
    case "schedule_failed":
      return "A change in its schedule could not be made, so it stopped.";
    default:
      return "";
  }
}
