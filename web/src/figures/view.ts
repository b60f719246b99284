import type { ExperimentCondition, ExperimentSummary } from "hebbd";
import type { Pick } from "./sheet";

/** One figure of a spec, with its conditions selected and its defaults filled in. */
export interface View {
  summary: ExperimentSummary;
  conditions: ExperimentCondition[];
  /** Outcomes or measures. */
  of: string[];
  x?: string;
  y?: string;
  by?: string;
  pick?: Pick;
}
