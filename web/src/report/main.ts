// Draws report.html from the JSON inside it.
import type { ExperimentSummary } from "hebbd";
import { element, note } from "./elements";
import { experimentReport } from "./experiment";
import styles from "./report.css";
import { type Reproduction, reproductionReport } from "./reproduction";

type Data = ExperimentSummary | (Reproduction & { hebbd: string; simulation_version: number });

const data: Data = JSON.parse(document.getElementById("data")?.textContent ?? "");
const [title, parts] =
  "claims" in data
    ? ["Two papers on Hebbian robots, reproduced", reproductionReport(data)]
    : [data.spec.name ?? `An experiment in the ${data.spec.world}`, experimentReport(data)];
const version = note(`hebbd ${data.hebbd}, simulation version ${data.simulation_version}`);

document.title = title;
document.head.append(element("style", {}, styles));
document.body.append(element("main", {}, element("h1", {}, title, version), ...parts));
