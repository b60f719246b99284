import type { ExperimentSummary } from "hebbd";
import { Play } from "lucide";
import { useState } from "preact/hooks";
import { client, controllerInfo, isGuest } from "../app/connection";
import { go } from "../app/route";
import type { Spec } from "../session/start";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Select } from "../ui/form";
import { count, figure, words } from "../ui/format";
import { Pending } from "../ui/states";
import { Table } from "../ui/table";
import { useAsync } from "../ui/use-async";
import { conditionName } from "./names";

const PAGE = 10;
const TO_THE_END = 1_000_000_000;

/** Opens a trial as a session, at the start of the episode that it was judged by. */
export async function watchTrial(
  experiment: string,
  summary: ExperimentSummary,
  condition: number,
  trial: number,
): Promise<void> {
  const { create, episodes } = await client.call("experiment.trial", {
    experiment,
    condition,
    trial,
  });
  const spec = create as unknown as Spec;
  const name = [...`Trial ${trial} of ${conditionName(summary, condition)}`].slice(0, 200).join("");
  const session = await client.create({ ...spec, name });
  for (let episode = 1; episode < episodes; episode++) {
    await session.step({ ticks: TO_THE_END });
    await session.reset({ keep_weights: true });
  }
  await session.run({ rate: controllerInfo(spec.world, spec.controller).watching_rate });
  go({ session: session.id });
}

interface TrialsProps {
  experiment: string;
  summary: ExperimentSummary;
  /** The conditions to offer; the first is shown. */
  conditions: number[];
}

export function Trials({ experiment, summary, conditions }: TrialsProps) {
  const [condition, setCondition] = useState(conditions[0] ?? 0);
  const [cursors, setCursors] = useState<string[]>([]);
  const after = cursors.at(-1);
  const trials = summary.conditions[condition]?.trials ?? 0;
  const first = cursors.length * PAGE;
  const page = useAsync(
    () =>
      client.call("experiment.results", {
        experiment,
        limit: PAGE,
        ...(after ? { after } : { condition }),
      }),
    [condition, after, Math.min(trials, first + PAGE)],
  );
  const { columns = [], rows = [], next = null } = page.value ?? {};
  const measures = columns.filter((name) => name in summary.measures);
  const choose = (value: string) => {
    setCondition(Number(value));
    setCursors([]);
  };
  return (
    <div class="trials">
      <Select
        label="Condition"
        value={String(condition)}
        options={conditions.map((index) => [String(index), conditionName(summary, index)])}
        onChange={choose}
      />
      {!page.value && <Pending of={page} />}
      <Table label="Trials" headings={["Trial", "Outcome", ...measures.map(words), "Seed"]}>
        {rows
          .filter((row) => row.condition === condition)
          .map((row) => (
            <tr key={row.trial}>
              <th scope="row">
                <Button
                  icon={Play}
                  disabled={isGuest()}
                  label={`Watch trial ${row.trial}`}
                  onClick={() => watchTrial(experiment, summary, condition, Number(row.trial))}
                >
                  {String(row.trial)}
                </Button>
              </th>
              <td>
                <Badge state={words(String(row.outcome))} />
              </td>
              {measures.map((name) => (
                <td key={name}>{cellOf(row[name])}</td>
              ))}
              <td>{row.seed}</td>
            </tr>
          ))}
      </Table>
      <div class="row pager">
        <Button disabled={first === 0} onClick={() => setCursors(cursors.slice(0, -1))}>
          Previous
        </Button>
        {trials === 0
          ? "No trial of this has finished."
          : `${count(first + 1)} to ${count(Math.min(trials, first + PAGE))} of ${count(trials)}`}
        <Button
          disabled={!next || first + PAGE >= trials}
          onClick={() => next && next !== after && setCursors([...cursors, next])}
        >
          Next
        </Button>
      </div>
    </div>
  );
}

function cellOf(value: unknown): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  return typeof value === "number" ? figure(value) : String(value ?? "–");
}
